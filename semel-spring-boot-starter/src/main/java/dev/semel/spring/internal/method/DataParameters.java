package dev.semel.spring.internal.method;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;

/** Tells the parameters that say what is being asked for from those that only carry the circumstances. */
final class DataParameters {
    private static final TypeNames CIRCUMSTANCES = new TypeNames(
            "dev.semel.servlet.ProtectedRequest",
            "java.security.Principal",
            "java.sql.Connection",
            "jakarta.servlet.ServletRequest",
            "jakarta.servlet.http.HttpSession",
            "org.springframework.http.HttpHeaders",
            "org.springframework.security.core.AuthenticatedPrincipal",
            "org.springframework.security.core.context.SecurityContext",
            "org.springframework.security.core.userdetails.UserDetails",
            "org.springframework.security.oauth2.core.OAuth2Token",
            "org.springframework.security.web.csrf.CsrfToken",
            "org.springframework.ui.Model",
            "org.springframework.ui.ModelMap",
            "org.springframework.validation.Errors",
            "org.springframework.web.bind.support.SessionStatus",
            "org.springframework.web.context.request.WebRequest",
            "org.springframework.web.util.UriBuilder");
    private static final List<String> LIBRARIES =
            List.of("java.", "jakarta.", "org.springframework.", "dev.semel.servlet.");
    private static final List<String> CIRCUMSTANCE_ANNOTATIONS = List.of(
            "org.springframework.security.core.annotation.AuthenticationPrincipal",
            "org.springframework.security.core.annotation.CurrentSecurityContext");
    private static final TypeNames READ_ONCE =
            new TypeNames("java.io.InputStream", "java.io.Reader", "java.util.Iterator", "java.util.stream.BaseStream");

    private DataParameters() {}

    /** The indexes of the parameters that make up the default fingerprint. */
    static List<Integer> of(Declaration declaration) {
        List<Integer> data = new ArrayList<>();
        for (int i = 0; i < declaration.method().getParameterCount(); i++) {
            ResolvableType declared = declaration.parameterType(i);
            Class<?> type = (declared.toClass() == Optional.class ? declared.getGeneric(0) : declared).toClass();
            if (READ_ONCE.cover(type)) {
                throw declaration.refusal("takes a " + type.getSimpleName() + ", which cannot be compared without"
                        + " using it up. Give it a fingerprint expression");
            }
            if (!isCircumstance(type)
                    && !isMarkedAsCircumstance(declaration.method(), i)
                    && !isMarkedAsCircumstance(declaration.annotated(), i)) {
                data.add(i);
            }
        }
        return List.copyOf(data);
    }

    /** The application's own {@code Account implements UserDetails} may well be what the call is about. */
    private static boolean isCircumstance(Class<?> type) {
        return CIRCUMSTANCES.cover(type) && LIBRARIES.stream().anyMatch(type.getName()::startsWith);
    }

    private static boolean isMarkedAsCircumstance(Method method, int index) {
        MergedAnnotations annotations = MergedAnnotations.from(method.getParameterAnnotations()[index]);
        return CIRCUMSTANCE_ANNOTATIONS.stream().anyMatch(annotations::isPresent);
    }
}
