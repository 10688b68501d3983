package dev.semel.spring.internal.web;

import dev.semel.servlet.ProtectedRequest;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.validation.BindingResult;
import org.springframework.validation.FieldError;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;

/**
 * Keeps a form's token usable when its fields could not be bound or broke a constraint, and the page shows the form
 * again. A handler that gives any other answer has continued despite the errors. An error that the handler adds itself
 * does not count: it may report a charge that timed out.
 */
public final class FormValidationInterceptor implements HandlerInterceptor {
    private static final String VIOLATION = "jakarta.validation.ConstraintViolation";
    private static final ClassLoader LOADER = FormValidationInterceptor.class.getClassLoader();
    private static final @Nullable Class<?> VIOLATION_TYPE =
            ClassUtils.isPresent(VIOLATION, LOADER) ? ClassUtils.resolveClassName(VIOLATION, LOADER) : null;

    @Override
    public void postHandle(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable ModelAndView page) {
        if (page != null
                && request.getDispatcherType() == DispatcherType.REQUEST
                && page.getModel().values().stream().anyMatch(FormValidationInterceptor::failedBeforeHandler)) {
            ProtectedRequest.of(request).filter(ProtectedRequest::isForm).ifPresent(ProtectedRequest::validationFailed);
        }
    }

    private static boolean failedBeforeHandler(@Nullable Object attribute) {
        return attribute instanceof BindingResult binding
                && binding.getAllErrors().stream()
                        .anyMatch(error -> (error instanceof FieldError field && field.isBindingFailure())
                                || (VIOLATION_TYPE != null && error.contains(VIOLATION_TYPE)));
    }
}
