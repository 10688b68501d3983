package dev.semel.spring.internal.durable;

import dev.semel.spring.internal.TypeSet;
import dev.semel.spring.internal.declaration.DeclarationException;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ReflectionUtils;

/** Refuses at start-up a parameter of a durable method that holds a credential, or that another node could not have. */
final class StorableParameters {
    private static final int MAX_DEPTH = 32;
    private static final String SECRET_REMEDY = "credentials are never stored. Take a Principal or an Authentication,"
            + " which keeps its name and authorities, and call other systems with the service's own credentials";
    private static final String DATA_REMEDY = "Read what you need from it first, and pass that as data";

    private static final TypeSet SECRETS = new TypeSet(
            "jakarta.servlet.http.Cookie",
            "java.net.PasswordAuthentication",
            "java.security.Key",
            "java.security.Principal",
            "org.springframework.http.HttpCookie",
            "org.springframework.http.HttpEntity",
            "org.springframework.http.HttpHeaders",
            "org.springframework.security.core.AuthenticatedPrincipal",
            "org.springframework.security.core.CredentialsContainer",
            "org.springframework.security.core.context.SecurityContext",
            "org.springframework.security.core.userdetails.UserDetails",
            "org.springframework.security.oauth2.client.OAuth2AuthorizedClient",
            "org.springframework.security.oauth2.core.OAuth2Token",
            "org.springframework.security.web.csrf.CsrfToken");

    private static final TypeSet NOT_DATA = new TypeSet(
            "dev.semel.servlet.ProtectedRequest",
            "jakarta.servlet.ServletRequest",
            "jakarta.servlet.http.HttpSession",
            "jakarta.servlet.http.Part",
            "java.io.File",
            "java.io.InputStream",
            "java.io.Reader",
            "java.nio.file.Path",
            "java.sql.Connection",
            "java.util.Iterator",
            "java.util.stream.BaseStream",
            "org.springframework.core.io.InputStreamSource",
            "org.springframework.ui.Model",
            "org.springframework.ui.ModelMap",
            "org.springframework.validation.Errors",
            "org.springframework.web.context.request.WebRequest");

    private static final Set<String> SECRET_HEADERS =
            Set.of("authorization", "proxy-authorization", "cookie", "x-api-key", "x-auth-token");

    private static final String WEB = "org.springframework.web.bind.annotation.";
    private static final String SECURITY = "org.springframework.security.core.";

    private StorableParameters() {}

    /** Returns whether a parameter of this very class is stored as a name and authorities. */
    static boolean isPrincipal(Class<?> type) {
        return type == Principal.class || type.getName().equals(SECURITY + "Authentication");
    }

    static void check(MethodDeclaration method, int index) {
        if (method.parameterHasAny(index, WEB + "CookieValue")
                || method.parametersAt(index).anyMatch(StorableParameters::takesSecretHeader)) {
            throw refusal(method, index, "it may hold a credential, and " + SECRET_REMEDY);
        }
        findIn(method.parameterType(index), new HashSet<>(), 0).ifPresent(found -> {
            throw refusal(
                    method,
                    index,
                    SECRETS.includes(found)
                            ? "its " + found.getSimpleName() + " may hold a credential, and " + SECRET_REMEDY
                            : "its " + found.getSimpleName() + " would not exist on another node. " + DATA_REMEDY);
        });
        Class<?> type = method.parameterClass(index);
        boolean mayBeWholeUser = !TypeSet.isFromJdk(type) || type == Object.class || Map.class.isAssignableFrom(type);
        if (mayBeWholeUser && method.parameterHasAny(index, SECURITY + "annotation.AuthenticationPrincipal")) {
            throw refusal(method, index, "the user's object may hold a credential, and " + SECRET_REMEDY);
        }
    }

    static DeclarationException refusal(MethodDeclaration method, int index, String why) {
        return method.refusal("is durable, and cannot store its argument #"
                + method.method().getParameters()[index].getName() + ": " + why);
    }

    private static boolean takesSecretHeader(Parameter parameter) {
        MergedAnnotation<?> header =
                MergedAnnotations.from(parameter.getAnnotations()).get(WEB + "RequestHeader");
        if (!header.isPresent()) {
            return false;
        }
        String name = header.getString("name").isEmpty() ? parameter.getName() : header.getString("name");
        return Map.class.isAssignableFrom(parameter.getType())
                || SECRET_HEADERS.contains(name.toLowerCase(Locale.ROOT));
    }

    /** Looks through a type's arguments, elements, fields and permitted subclasses. */
    private static Optional<Class<?>> findIn(ResolvableType type, Set<String> seen, int depth) {
        Class<?> raw = type.toClass();
        if (SECRETS.includes(raw) || NOT_DATA.includes(raw)) {
            return Optional.of(raw);
        }
        if (depth > MAX_DEPTH || !seen.add(type.toString())) {
            return Optional.empty();
        }
        List<ResolvableType> parts = new ArrayList<>(Arrays.asList(type.getGenerics()));
        if (type.isArray()) {
            parts.add(type.getComponentType());
        } else if (!TypeSet.isFromJdk(raw) && !raw.isEnum()) {
            ReflectionUtils.doWithFields(
                    raw, field -> parts.add(ResolvableType.forField(field, type)), StorableParameters::holdsData);
            if (raw.isSealed()) {
                Arrays.stream(raw.getPermittedSubclasses()).forEach(sub -> parts.add(ResolvableType.forClass(sub)));
            }
        }
        return parts.stream()
                .flatMap(part -> findIn(part, seen, depth + 1).stream())
                .findFirst();
    }

    private static boolean holdsData(Field field) {
        return (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                && !field.isSynthetic()
                && !TypeSet.isFromJdk(field.getDeclaringClass());
    }
}
