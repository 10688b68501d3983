package dev.semel.spring.internal.web;

import dev.semel.servlet.ProtectedRequest;
import dev.semel.spring.internal.context.Principals;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.MissingServletRequestParameterException;
import org.springframework.web.method.annotation.HandlerMethodValidationException;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.multipart.support.MissingServletRequestPartException;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Reports each exception to the filter, which otherwise sees only the response that MVC makes from it. The resolvers
 * after this one write that response.
 */
public final class ExceptionReporter implements HandlerExceptionResolver, Ordered {

    @Override
    public @Nullable ModelAndView resolveException(
            HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception thrown) {
        if (thrown instanceof ReplayHandlerAdapter.Skipped) {
            return new ModelAndView();
        }
        ProtectedRequest.of(request).ifPresent(protection -> {
            boolean ran = HandlerProgress.mayHaveRun(request, handler, thrown);
            protection.exceptionHandled(thrown, ran);
            // After a forward, another handler has already run.
            boolean firstHandler = request.getDispatcherType() == DispatcherType.REQUEST;
            if ((firstHandler && protection.isForm() && failedToBind(thrown))
                    || (!ran && Principals.isDenial(thrown))
                    || ProblemResponses.isSafeToRetry(request, handler, thrown)) {
                protection.nothingHappened();
            }
        });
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
}
