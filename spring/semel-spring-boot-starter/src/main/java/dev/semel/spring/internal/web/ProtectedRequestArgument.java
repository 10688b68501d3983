package dev.semel.spring.internal.web;

import dev.semel.servlet.ProtectedRequest;
import dev.semel.spring.UnusableKeyException;
import jakarta.servlet.ServletRequest;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;

/**
 * Lets a handler take its {@link ProtectedRequest} as a parameter, or an {@code Optional} of it if keys are optional.
 */
public final class ProtectedRequestArgument implements HandlerMethodArgumentResolver {

    @Override
    public boolean supportsParameter(MethodParameter parameter) {
        return parameter.nestedIfOptional().getNestedParameterType() == ProtectedRequest.class;
    }

    @Override
    public @Nullable Object resolveArgument(
            MethodParameter parameter,
            @Nullable ModelAndViewContainer page,
            NativeWebRequest request,
            @Nullable WebDataBinderFactory binders) {
        Optional<ProtectedRequest> protection =
                ProtectedRequest.of(Objects.requireNonNull(request.getNativeRequest(ServletRequest.class)));
        if (parameter.getParameterType() == Optional.class) {
            return protection;
        }
        return protection.orElseThrow(
                () -> UnusableKeyException.missing(parameter.getExecutable().getName()
                        + " takes a ProtectedRequest, but the request has no key or its path is not protected"));
    }
}
