package dev.semel.spring.internal.web;

import dev.semel.spring.internal.context.Principals;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ReflectiveMethodInvocation;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodParameter;
import org.springframework.web.bind.support.WebBindingInitializer;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.ServletWebRequest;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.support.HandlerMethodArgumentResolverComposite;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.ServletRequestDataBinderFactory;

/** Runs Spring Security's advice on a request's handler, without calling the handler or any other advice. */
final class MethodSecurityCheck extends ReflectiveMethodInvocation {
    private static final Logger log = LoggerFactory.getLogger(MethodSecurityCheck.class);

    /** Thrown in place of a result, so that {@code @PostAuthorize} does not run. */
    private static final class Allowed extends RuntimeException {
        Allowed() {
            super("Method security has allowed the call", null, false, false);
        }
    }

    private MethodSecurityCheck(
            HandlerMethod handler, Object target, @Nullable Object[] arguments, List<Object> advice) {
        super(handler.getBean(), target, handler.getMethod(), arguments, handler.getBeanType(), advice);
    }

    /** Returns if the handler may be called, and otherwise throws what a call would. */
    static void check(
            HandlerMethod handler,
            RequestMappingHandlerAdapter adapter,
            HttpServletRequest request,
            HttpServletResponse response)
            throws Exception {
        List<Advised> layers = ControllerProxies.layersOf(handler.getBean());
        List<Object> advice = layers.stream()
                .flatMap(proxy -> Arrays.stream(proxy.getAdvisors()))
                .filter(advisor -> secures(advisor, handler.getMethod(), handler.getBeanType()))
                .<Object>map(Advisor::getAdvice)
                .toList();
        if (advice.isEmpty()) {
            return;
        }
        Object target = AopProxyUtils.getSingletonTarget(layers.get(layers.size() - 1));
        @Nullable Object[] arguments = argumentsOf(handler, adapter, new ServletWebRequest(request, response));
        try {
            new MethodSecurityCheck(handler, target == null ? handler.getBean() : target, arguments, advice).proceed();
        } catch (Allowed allowed) {
            return;
        } catch (Exception | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
        throw Principals.denial("Method security answered in place of the handler");
    }

    @Override
    protected Object invokeJoinpoint() {
        throw new Allowed();
    }

    private static boolean secures(Advisor advisor, Method method, Class<?> type) {
        return advisor.getAdvice().getClass().getName().startsWith("org.springframework.security.")
                && advisor instanceof PointcutAdvisor where
                && where.getPointcut().getClassFilter().matches(type)
                && where.getPointcut().getMethodMatcher().matches(method, type);
    }

    /**
     * The first request may have made its own arguments invalid, or deleted what they name. So they are not validated,
     * and one that cannot be resolved is null, which matters only to a rule that reads it.
     */
    private static @Nullable Object[] argumentsOf(
            HandlerMethod handler, RequestMappingHandlerAdapter adapter, ServletWebRequest request) {
        HandlerMethodArgumentResolverComposite resolvers =
                new HandlerMethodArgumentResolverComposite().addResolvers(adapter.getArgumentResolvers());
        WebBindingInitializer initializer = adapter.getWebBindingInitializer();
        WebDataBinderFactory binders = new ServletRequestDataBinderFactory(null, binder -> {
            if (initializer != null) {
                initializer.initBinder(binder);
            }
            binder.setValidator(null);
        });
        ModelAndViewContainer page = new ModelAndViewContainer();
        MethodParameter[] parameters = handler.getMethodParameters();
        @Nullable Object[] arguments = new Object[parameters.length];
        for (int i = 0; i < parameters.length; i++) {
            parameters[i].initParameterNameDiscovery(new DefaultParameterNameDiscoverer());
            try {
                arguments[i] = resolvers.resolveArgument(parameters[i], page, request, binders);
            } catch (Exception e) {
                log.debug("Method security will examine a replay without its argument {}", i, e);
            }
        }
        return arguments;
    }
}
