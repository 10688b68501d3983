package dev.semel.spring.internal.web;

import dev.semel.servlet.ProtectedRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;
import org.springframework.validation.BindingResult;
import org.springframework.validation.FieldError;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.MissingServletRequestParameterException;
import org.springframework.web.method.annotation.HandlerMethodValidationException;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.multipart.support.MissingServletRequestPartException;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.SmartView;
import org.springframework.web.servlet.view.UrlBasedViewResolver;

/**
 * Leaves a form's token usable when its fields could not be bound or broke a constraint. An error that the handler adds
 * itself does not count: it may report a charge that timed out.
 */
public final class FailedValidation implements HandlerInterceptor, HandlerExceptionResolver, Ordered {
    private static final String VIOLATION = "jakarta.validation.ConstraintViolation";
    private static final ClassLoader LOADER = FailedValidation.class.getClassLoader();
    private static final @Nullable Class<?> VIOLATION_TYPE =
            ClassUtils.isPresent(VIOLATION, LOADER) ? ClassUtils.resolveClassName(VIOLATION, LOADER) : null;

    /** A handler that redirects has gone on despite the errors, or its next page has a new token anyway. */
    @Override
    public void postHandle(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable ModelAndView page) {
        if (page != null
                && !redirects(page)
                && page.getModel().values().stream().anyMatch(FailedValidation::failedBeforeHandler)) {
            freeToken(request);
        }
    }

    /** Only watches, and leaves the answer to the resolvers after it. */
    @Override
    public @Nullable ModelAndView resolveException(
            HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception thrown) {
        if (thrown instanceof MethodArgumentNotValidException
                || thrown instanceof MethodArgumentTypeMismatchException
                || thrown instanceof MissingServletRequestParameterException
                || thrown instanceof MissingServletRequestPartException
                || (thrown instanceof HandlerMethodValidationException invalid && !invalid.isForReturnValue())) {
            freeToken(request);
        }
        return null;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    private static boolean redirects(ModelAndView page) {
        String name = page.getViewName();
        return name == null
                ? page.getView() instanceof SmartView view && view.isRedirectView()
                : name.startsWith(UrlBasedViewResolver.REDIRECT_URL_PREFIX);
    }

    private static boolean failedBeforeHandler(@Nullable Object attribute) {
        return attribute instanceof BindingResult binding
                && binding.getAllErrors().stream()
                        .anyMatch(error -> (error instanceof FieldError field && field.isBindingFailure())
                                || (VIOLATION_TYPE != null && error.contains(VIOLATION_TYPE)));
    }

    private static void freeToken(HttpServletRequest request) {
        ProtectedRequest.of(request).filter(ProtectedRequest::isForm).ifPresent(ProtectedRequest::nothingHappened);
    }
}
