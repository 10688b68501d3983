package dev.semel.spring.internal.fingerprint;

import dev.semel.spring.internal.TypeSet;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import java.util.List;
import java.util.stream.Stream;

/** The parameters that scheme 1 compares. Records that 0.1.0 stored depend on this choice, so it must never change. */
final class Scheme1Parameters {
    private static final TypeSet IGNORED = new TypeSet(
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

    private static final String HEADER_ANNOTATIONS = "org.springframework.messaging.handler.annotation.Header";

    private Scheme1Parameters() {}

    /** Returns the indexes of the parameters that make up a method's default fingerprint. */
    static int[] ofMethod(MethodDeclaration declaration) {
        return declaration
                .parameterIndexes()
                .filter(index -> !isIgnored(declaration.parameterClass(index)))
                .filter(index -> !declaration.parameterHasAny(
                        index,
                        "org.springframework.security.core.annotation.AuthenticationPrincipal",
                        "org.springframework.security.core.annotation.CurrentSecurityContext"))
                .toArray();
    }

    /** Returns the same for a listener that takes no {@code ConsumerRecord}. */
    static int[] ofListener(MethodDeclaration declaration) {
        return declaration
                .parameterIndexes()
                .filter(index -> isPayload(declaration, index))
                .toArray();
    }

    private static boolean isPayload(MethodDeclaration declaration, int index) {
        String type = declaration.parameterType(index).toClass().getName();
        return !type.startsWith("org.springframework.")
                && !type.startsWith("org.apache.kafka.")
                && declaration
                        .parametersAt(index)
                        .flatMap(parameter -> Stream.of(parameter.getAnnotations()))
                        .noneMatch(mark -> mark.annotationType().getName().startsWith(HEADER_ANNOTATIONS));
    }

    /** The application's own class, such as {@code Account implements UserDetails}, is never ignored. */
    private static boolean isIgnored(Class<?> type) {
        return IGNORED.includes(type) && LIBRARIES.stream().anyMatch(type.getName()::startsWith);
    }
}
