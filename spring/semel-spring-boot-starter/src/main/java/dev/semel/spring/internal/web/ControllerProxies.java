package dev.semel.spring.internal.web;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.springframework.aop.Advisor;
import org.springframework.aop.MethodBeforeAdvice;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.method.HandlerMethod;

/**
 * Adds an innermost advice to each controller that already has advice. It shows whether an exception came before or
 * after the handler was entered. It has no order, so it runs after the post-processors that add advice.
 */
public final class ControllerProxies implements BeanPostProcessor, AopInfrastructureBean {
    private static final Advisor ENTRY = new DefaultPointcutAdvisor(
            new AnnotationMatchingPointcut(null, RequestMapping.class, true),
            (MethodBeforeAdvice) (method, arguments, target) -> HandlerProgress.enter());

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        List<Advised> layers = layersOf(bean);
        if (!layers.isEmpty()
                && !(bean instanceof AopInfrastructureBean)
                && AnnotatedElementUtils.hasAnnotation(AopProxyUtils.ultimateTargetClass(bean), Controller.class)) {
            Advised innermost = layers.get(layers.size() - 1);
            if (!innermost.isFrozen()) {
                innermost.addAdvisor(ENTRY);
            }
        }
        return bean;
    }

    /** Returns whether every call of this handler passes {@link HandlerProgress#enter}. */
    static boolean reportsEntryOf(HandlerMethod handler) {
        Method method = handler.getMethod();
        return (method.getModifiers() & (Modifier.FINAL | Modifier.PRIVATE | Modifier.STATIC)) == 0
                && handler.hasMethodAnnotation(RequestMapping.class)
                && layersOf(handler.getBean()).stream().anyMatch(proxy -> proxy.indexOf(ENTRY) >= 0);
    }

    /** Returns the proxies around a bean, outermost first. */
    static List<Advised> layersOf(Object bean) {
        List<Advised> layers = new ArrayList<>();
        for (Object layer = bean; layer instanceof Advised proxy; layer = AopProxyUtils.getSingletonTarget(layer)) {
            layers.add(proxy);
        }
        return layers;
    }
}
