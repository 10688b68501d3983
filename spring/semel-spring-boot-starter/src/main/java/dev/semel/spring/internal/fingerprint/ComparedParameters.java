package dev.semel.spring.internal.fingerprint;

import dev.semel.spring.NotCompared;
import dev.semel.spring.internal.TypeSet;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.value.CanonicalForm.Argument;
import dev.semel.spring.internal.value.DeclaredType;
import dev.semel.spring.internal.value.WebValues;
import java.security.Principal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.AuthenticatedPrincipal;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.userdetails.UserDetails;

/** Decides for each parameter of a method how it is compared, or that it is not part of the request. */
final class ComparedParameters {
    /** These hold the server's own state, the method's output, or data that differs between copies of a message. */
    private static final TypeSet IGNORED_TYPES = new TypeSet(
            "dev.semel.servlet.ProtectedRequest",
            "jakarta.servlet.http.HttpSession",
            "java.sql.Connection",
            "org.apache.kafka.clients.consumer.Consumer",
            "org.apache.kafka.clients.consumer.ShareConsumer",
            "org.apache.kafka.common.header.Headers",
            "org.springframework.kafka.listener.adapter.ConsumerRecordMetadata",
            "org.springframework.messaging.MessageHeaders",
            "org.springframework.messaging.support.MessageHeaderAccessor",
            "org.springframework.security.web.csrf.CsrfToken",
            "org.springframework.ui.Model",
            "org.springframework.ui.ModelMap",
            "org.springframework.validation.Errors",
            "org.springframework.web.bind.support.SessionStatus",
            "org.springframework.web.util.UriBuilder");

    /** Spring Security fills its two from the caller, and each caller already has separate keys. */
    private static final String[] IGNORED_ANNOTATIONS = {
        NotCompared.class.getName(),
        "org.springframework.security.core.annotation.AuthenticationPrincipal",
        "org.springframework.security.core.annotation.CurrentSecurityContext"
    };

    private static final List<String> LIBRARIES =
            List.of("java.", "jakarta.", "org.apache.kafka.", "org.springframework.", "dev.semel.servlet.");
    private static final TypeSet REQUEST =
            new TypeSet("jakarta.servlet.ServletRequest", "org.springframework.web.context.request.WebRequest");
    private static final TypeSet ENTITY = new TypeSet("org.springframework.http.HttpEntity");
    private static final TypeSet USER = new TypeSet(
            "org.springframework.security.core.AuthenticatedPrincipal",
            "org.springframework.security.core.userdetails.UserDetails");
    private static final TypeSet TOKEN = new TypeSet(
            "org.springframework.security.core.context.SecurityContext",
            "org.springframework.security.oauth2.core.OAuth2Token");
    private static final String WEB = "org.springframework.web.bind.annotation.";

    /** A compared parameter. {@code part} extracts what is compared from a value that is not null. */
    private record Compared(int index, String name, DeclaredType declared, UnaryOperator<Object> part) {
        Argument in(@Nullable Object[] arguments) {
            Object value = arguments[index];
            return new Argument(name, declared, value == null ? null : part.apply(value));
        }
    }

    private final MethodDeclaration declaration;
    private final List<Compared> compared = new ArrayList<>();

    /** Refuses a parameter that cannot be compared. */
    ComparedParameters(MethodDeclaration declaration, boolean listener) {
        this.declaration = declaration;
        for (int i = 0; i < declaration.method().getParameterCount(); i++) {
            boolean ignored = isLibraryType(i, IGNORED_TYPES)
                    || declaration.parameterHasAny(i, IGNORED_ANNOTATIONS)
                    || (listener && declaration.parametersAt(i).anyMatch(ListenerHeaders::differsBetweenCopies));
            if (!ignored) {
                compared.add(compare(i));
            }
        }
    }

    List<Argument> in(@Nullable Object[] arguments) {
        List<Argument> values = new ArrayList<>(compared.size());
        compared.forEach(parameter -> values.add(parameter.in(arguments)));
        return values;
    }

    private Compared compare(int index) {
        String name = "#" + declaration.method().getParameters()[index].getName();
        UnaryOperator<Object> part = partOf(index, name);
        if (part != null) {
            return new Compared(
                    index,
                    name,
                    DeclaredType.ANY,
                    value -> value instanceof Optional<?> optional ? optional.map(part) : part.apply(value));
        }
        return new Compared(
                index,
                name,
                MethodFingerprint.comparable(declaration, name, declaration.parameterType(index)),
                value -> value);
    }

    /** Returns null if the whole value is compared. It uses lambdas, since method references load absent libraries. */
    @SuppressWarnings("UnnecessaryLambda")
    private @Nullable UnaryOperator<Object> partOf(int index, String name) {
        Class<?> type = declaration.parameterClass(index);
        if (isLibraryType(index, REQUEST)) {
            if (declaration.parameterIndexes().noneMatch(this::takesBody)) {
                throw MethodFingerprint.refusal(
                        declaration,
                        name + " is a request whose body no parameter takes, and the body cannot be compared without"
                                + " using it up");
            }
            return request -> WebValues.targetOf(request);
        }
        if (Map.class.isAssignableFrom(type) && declaration.parameterHasAny(index, WEB + "RequestHeader")) {
            return headers -> WebValues.stableHeadersOf(headers);
        }
        if (isLibraryType(index, TOKEN)) {
            throw MethodFingerprint.refusal(declaration, name + " holds a token, which may be renewed between tries");
        }
        if (isLibraryType(index, USER)) {
            return ComparedParameters::identityOf;
        }
        return Principal.class.isAssignableFrom(type) && isFromLibrary(type)
                ? principal -> Optional.ofNullable(((Principal) principal).getName())
                : null;
    }

    /** Leaves out the password, which is salted again or erased, and the attributes, which hold login times. */
    private static Object identityOf(Object user) {
        return user instanceof UserDetails details
                ? List.of(details.getUsername(), AuthorityUtils.authorityListToSet(details.getAuthorities()))
                : ((AuthenticatedPrincipal) user).getName();
    }

    private boolean takesBody(int index) {
        return ENTITY.includes(declaration.parameterClass(index))
                || declaration.parameterHasAny(index, WEB + "RequestBody");
    }

    /** The application's own class, such as {@code Account implements UserDetails}, is compared as ordinary data. */
    private boolean isLibraryType(int index, TypeSet types) {
        return types.includes(declaration.parameterClass(index)) && isFromLibrary(declaration.parameterClass(index));
    }

    private static boolean isFromLibrary(Class<?> type) {
        return LIBRARIES.stream().anyMatch(type.getName()::startsWith);
    }
}
