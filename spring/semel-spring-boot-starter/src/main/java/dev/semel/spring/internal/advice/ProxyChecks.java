package dev.semel.spring.internal.advice;

import dev.semel.spring.internal.declaration.MethodDeclaration;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;

/** Makes sure that every call to an annotated method reaches Semel, and only after all other advice. */
final class ProxyChecks {
    private ProxyChecks() {}

    /** Refuses a method that no proxy can intercept. */
    static void checkInterceptable(MethodDeclaration declaration) {
        int modifiers = declaration.method().getModifiers();
        int obstacles = modifiers & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
        // The methods of a JDK proxy, such as a MyBatis mapper, are final, but are reached through its interface.
        if (obstacles != 0 && !Proxy.isProxyClass(declaration.type())) {
            throw declaration.refusal("is " + Modifier.toString(obstacles)
                    + ", so no proxy can intercept it. Make it an open instance method");
        }
        String declaredIn = declaration.method().getDeclaringClass().getPackageName();
        if ((modifiers & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0
                && !declaredIn.equals(declaration.type().getPackageName())) {
            throw declaration.refusal(
                    "is package-private in another package, so no proxy can intercept it. Make it public");
        }
    }

    /**
     * Moves the advisor to the end of a bean's chain. An order value cannot do that: transactions already have the last
     * one, and validation is appended later.
     *
     * @return whether the bean is a proxy with that advisor
     */
    static boolean putLast(Advisor advisor, Object bean, List<MethodDeclaration> declarations) {
        Object layer = bean;
        while (layer instanceof Advised proxy && proxy.indexOf(advisor) < 0) {
            layer = AopProxyUtils.getSingletonTarget(layer);
        }
        if (!(layer instanceof Advised proxy)) {
            return false;
        }
        declarations.forEach(declaration -> checkReachable(declaration, bean));
        boolean last = proxy.indexOf(advisor) == proxy.getAdvisorCount() - 1;
        if (AopUtils.isAopProxy(AopProxyUtils.getSingletonTarget(proxy)) || (!last && proxy.isFrozen())) {
            MethodDeclaration first = declarations.get(0);
            throw first.refusal("is behind a proxy that Semel cannot get inside, so a replay would skip that proxy's"
                    + " advice. Move the annotation to a plain bean that calls it");
        }
        if (!last) {
            proxy.removeAdvisor(advisor);
            proxy.addAdvisor(advisor);
        }
        return true;
    }

    private static void checkReachable(MethodDeclaration declaration, Object bean) {
        if (AopUtils.isJdkDynamicProxy(bean)
                && Arrays.stream(bean.getClass().getInterfaces())
                        .flatMap(type -> Arrays.stream(type.getMethods()))
                        .noneMatch(method -> declaration.equals(MethodDeclaration.of(method, declaration.type())))) {
            throw declaration.refusal("is in none of the interfaces that its JDK proxy offers. Add it to one, or set"
                    + " spring.aop.proxy-target-class=true");
        }
    }
}
