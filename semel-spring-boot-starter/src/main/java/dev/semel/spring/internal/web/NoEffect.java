package dev.semel.spring.internal.web;

import dev.semel.servlet.ProtectedRequest;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.Ordered;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.MissingServletRequestParameterException;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.HandlerMethodValidationException;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.method.support.InvocableHandlerMethod;
import org.springframework.web.multipart.support.MissingServletRequestPartException;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Tells the filter of exceptions that leave nothing behind. It sees only the response that MVC makes of them, or an
 * exception that could mean anything. This only watches, and leaves the answer to the resolvers after it.
 */
public final class NoEffect implements HandlerExceptionResolver, Ordered {
    private static final String AUTHORIZATION =
            "org.springframework.security.authorization.method.AuthorizationManagerBeforeMethodInterceptor";

    @Override
    public @Nullable ModelAndView resolveException(
            HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception thrown) {
        // After a forward, another handler has already run.
        boolean firstHandler = request.getDispatcherType() == DispatcherType.REQUEST;
        ProtectedRequest.of(request)
                .filter(protection -> protection.isTransactional()
                        || (firstHandler && protection.isForm() && failedToBind(thrown))
                        || (firstHandler && deniedAtTheDoor(handler, thrown)))
                .ifPresent(ProtectedRequest::nothingHappened);
        return null;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    private static boolean failedToBind(Exception thrown) {
        return thrown instanceof MethodArgumentNotValidException
                || thrown instanceof MethodArgumentTypeMismatchException
                || thrown instanceof MissingServletRequestParameterException
                || thrown instanceof MissingServletRequestPartException
                || (thrown instanceof HandlerMethodValidationException invalid && !invalid.isForReturnValue());
    }

    /**
     * Whether the controller's own method security stopped the call. The same exception comes from a service called
     * after an effect, and only its stack tells the two apart. A stack that is not as expected counts as the latter.
     */
    private static boolean deniedAtTheDoor(@Nullable Object handler, Exception thrown) {
        if (!(handler instanceof HandlerMethod method) || !AopUtils.isAopProxy(method.getBean())) {
            return false;
        }
        boolean authorizing = false;
        for (StackTraceElement frame : thrown.getStackTrace()) {
            String type = frame.getClassName();
            if (type.equals(InvocableHandlerMethod.class.getName())) {
                return authorizing;
            }
            if (type.equals(AopUtils.class.getName())
                    || type.equals(method.getMethod().getDeclaringClass().getName())) {
                return false;
            }
            // Advice further in, such as @PostAuthorize, throws from above a call to proceed.
            if (!authorizing && frame.getMethodName().equals("proceed")) {
                return false;
            }
            authorizing |= type.equals(AUTHORIZATION);
        }
        return false;
    }
}
