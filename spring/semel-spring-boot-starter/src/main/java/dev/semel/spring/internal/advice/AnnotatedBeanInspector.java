package dev.semel.spring.internal.advice;

import dev.semel.http.StoredResponse;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.method.SemelBeans;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/**
 * Finds every annotated method during start-up, also in lazy beans, and defines its operation. So a mistake stops the
 * application, and the sweep asks resolvers before the first call. It has no order, so it runs after the
 * post-processors that add advice.
 */
public final class AnnotatedBeanInspector
        implements BeanPostProcessor, SmartInitializingSingleton, AopInfrastructureBean {
    private final ConfigurableListableBeanFactory beans;
    private final IdempotentAdvisor methods;
    private final Map<Class<?>, List<MethodDeclaration>> declarationsByType = new ConcurrentHashMap<>();
    private final Map<String, Owner> ownerByOperation = new ConcurrentHashMap<>();
    private volatile boolean started;

    private record Owner(String bean, MethodDeclaration declaration) {}

    public AnnotatedBeanInspector(ConfigurableListableBeanFactory beans, IdempotentAdvisor methods) {
        this.beans = beans;
        this.methods = methods;
    }

    /** Checks before Spring creates the proxy, because Spring's own error would not name the method. */
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        declarationsIn(bean.getClass()).forEach(ProxyChecks::checkInterceptable);
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        List<MethodDeclaration> declarations = declarationsOf(bean);
        if (!declarations.isEmpty()) {
            methods.adaptTransactions();
            // A bean in a dependency cycle gets its proxy later. It is inspected again at the end of start-up.
            ProxyChecks.putLast(methods, bean, declarations);
            // The bean must be destroyed while Semel can still record its calls.
            Arrays.stream(beans.getBeanNamesForType(SemelBeans.class, false, false))
                    .forEach(semel -> beans.registerDependentBean(semel, name));
            if (started) {
                declarations.forEach(declaration -> define(name, declaration, bean));
            }
        }
        return bean;
    }

    @Override
    public void afterSingletonsInstantiated() {
        started = true;
        for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
            if (beans.containsSingleton(name) && !beans.isFactoryBean(name)) {
                inspect(name, beans.getBean(name));
            } else {
                inspect(name, beans.getType(name, false));
            }
        }
    }

    private void inspect(String name, Object bean) {
        List<MethodDeclaration> declarations = declarationsOf(bean);
        if (declarations.isEmpty()) {
            return;
        }
        methods.adaptTransactions();
        declarations.forEach(ProxyChecks::checkInterceptable);
        if (!ProxyChecks.putLast(methods, bean, declarations)) {
            MethodDeclaration first = declarations.get(0);
            throw first.refusal("is on the bean " + name + ", which has no proxy: it was registered as an instance, or"
                    + " made early for a post-processor. Make it an ordinary bean");
        }
        declarations.forEach(declaration -> define(name, declaration, bean));
    }

    private void inspect(String name, @Nullable Class<?> type) {
        List<MethodDeclaration> declarations = type == null ? List.of() : declarationsIn(type);
        if (declarations.isEmpty() || beans.containsBean(ScopedProxyUtils.getTargetBeanName(name))) {
            return;
        }
        if (beans.isSingleton(name)) {
            inspect(name, beans.getBean(name));
        } else if (!Modifier.isAbstract(declarations.get(0).type().getModifiers())) {
            declarations.forEach(ProxyChecks::checkInterceptable);
            declarations.forEach(declaration -> define(name, declaration));
        }
    }

    private void define(String name, MethodDeclaration declaration, Object bean) {
        define(name, declaration);
        if (declaration.annotation().durable()) {
            beans.getBean(SemelBeans.class).durableMethods().bind(declaration, bean);
        }
    }

    private void define(String bean, MethodDeclaration declaration) {
        if (declaration.annotation().durable() && beans.containsBeanDefinition(bean) && !beans.isSingleton(bean)) {
            throw declaration.refusal("is durable, but the bean " + bean + " is not a singleton, and another node would"
                    + " not have its state. Move the method to a singleton, and pass that state as arguments");
        }
        String operation = declaration.annotation().name();
        if ((operation + "-").startsWith(StoredResponse.OPERATION + "-")) {
            throw declaration.refusal(
                    "is named \"" + operation + "\", but http and http-* are the filter's names. Give it another");
        }
        Owner first = ownerByOperation.computeIfAbsent(operation, name -> new Owner(bean, declaration));
        boolean sameBean = first.bean().equals(bean) || !beans.containsBeanDefinition(bean);
        if (!sameBean || !first.declaration().method().equals(declaration.method())) {
            throw declaration.refusal("of bean " + bean + " is named \"" + operation + "\", and so is "
                    + first.declaration() + " of bean " + first.bean() + ". They would replay each other's results,"
                    + " so give each a name of its own");
        }
        methods.define(declaration);
    }

    private List<MethodDeclaration> declarationsOf(Object bean) {
        if (bean instanceof AopInfrastructureBean) {
            return List.of();
        }
        List<MethodDeclaration> declarations = declarationsIn(AopProxyUtils.ultimateTargetClass(bean));
        // A Spring Data repository has annotations on an interface that its target does not implement.
        return declarations.isEmpty() && AopUtils.isJdkDynamicProxy(bean)
                ? declarationsIn(bean.getClass())
                : declarations;
    }

    private List<MethodDeclaration> declarationsIn(Class<?> type) {
        return declarationsByType.computeIfAbsent(type, AnnotatedBeanInspector::read);
    }

    /** Skips a class whose methods refer to a missing library, since it can be neither read nor proxied. */
    private static List<MethodDeclaration> read(Class<?> type) {
        try {
            return MethodDeclaration.allIn(ClassUtils.getUserClass(type));
        } catch (IllegalStateException e) {
            if (e.getCause() instanceof LinkageError) {
                return List.of();
            }
            throw e;
        }
    }
}
