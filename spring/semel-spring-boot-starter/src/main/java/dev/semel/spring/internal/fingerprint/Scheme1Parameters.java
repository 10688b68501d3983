package dev.semel.spring.internal.fingerprint;

import dev.semel.spring.internal.TypeSet;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotations;

/** The parameters that scheme 1 compares. Records that 0.1.0 stored depend on this choice, so it must never change. */
final class Scheme1Parameters {
    private static final TypeSet CIRCUMSTANCES = new TypeSet(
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
    private static final String HEADER_ANNOTATIONS = "org.springframework.messaging.handler.annotation.Header";

    private Scheme1Parameters() {}

    /** The indexes of the parameters that make up the default fingerprint. */
    static List<Integer> of(MethodDeclaration declaration) {
        List<Integer> data = new ArrayList<>();
        for (int i = 0; i < declaration.method().getParameterCount(); i++) {
            ResolvableType declared = declaration.parameterType(i);
            Class<?> type = (declared.toClass() == Optional.class ? declared.getGeneric(0) : declared).toClass();
            if (!isCircumstance(type)
                    && !isMarkedAsCircumstance(declaration.method(), i)
                    && !isMarkedAsCircumstance(declaration.annotated(), i)) {
                data.add(i);
            }
        }
        return List.copyOf(data);
    }

    /** The same for a listener that takes no record. */
    static List<Integer> ofListener(MethodDeclaration declaration) {
        return IntStream.range(0, declaration.method().getParameterCount())
                .filter(index -> isPayload(declaration, index))
                .boxed()
                .toList();
    }

    private static boolean isPayload(MethodDeclaration declaration, int index) {
        String type = declaration.parameterType(index).toClass().getName();
        return !type.startsWith("org.springframework.")
                && !type.startsWith("org.apache.kafka.")
                && Stream.of(declaration.method(), declaration.annotated())
                        .flatMap(method -> Stream.of(method.getParameterAnnotations()[index]))
                        .noneMatch(mark -> mark.annotationType().getName().startsWith(HEADER_ANNOTATIONS));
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
