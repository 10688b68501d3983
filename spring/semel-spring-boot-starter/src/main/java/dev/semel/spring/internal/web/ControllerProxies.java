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
 * Adds an innermost advice to each controller that has advice already, to tell an exception that stopped a request
 * from one that came after its handler. It has no order, which puts it after the processors that add advice.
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

    /** Whether this handler cannot be entered without {@link HandlerProgress#enter} being called. */
    static boolean reportEntryTo(HandlerMethod handler) {
        Method method = handler.getMethod();
        return (method.getModifiers() & (Modifier.FINAL | Modifier.PRIVATE | Modifier.STATIC)) == 0
                && handler.hasMethodAnnotation(RequestMapping.class)
                && layersOf(handler.getBean()).stream().anyMatch(proxy -> proxy.indexOf(ENTRY) >= 0);
    }

    /** The proxies around a bean, outermost first. */
    static List<Advised> layersOf(Object bean) {
        List<Advised> layers = new ArrayList<>();
        for (Object layer = bean; layer instanceof Advised proxy; layer = AopProxyUtils.getSingletonTarget(layer)) {
            layers.add(proxy);
        }
        return layers;
    }
}
