package dev.semel.spring.internal.method;

import dev.semel.http.StoredResponse;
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
 * Finds every annotated method and defines it during start-up, lazy beans' included. So a mistake stops the
 * application, and resolvers are swept before the first call. It has no order, which puts it after the processors that
 * add advice.
 */
public final class MethodInspector implements BeanPostProcessor, SmartInitializingSingleton, AopInfrastructureBean {
    private final ConfigurableListableBeanFactory beans;
    private final IdempotentMethods methods;
    private final Map<Class<?>, List<Declaration>> declarationsByType = new ConcurrentHashMap<>();
    private final Map<String, Owner> ownerByOperation = new ConcurrentHashMap<>();
    private volatile boolean started;

    private record Owner(String bean, Declaration declaration) {}

    /** The inspector of this factory's beans. */
    public MethodInspector(ConfigurableListableBeanFactory beans, IdempotentMethods methods) {
        this.beans = beans;
        this.methods = methods;
    }

    /** Comes before a proxy is tried, whose own failure would not name the method. */
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        for (Declaration declaration : declarationsIn(bean.getClass())) {
            Proxies.checkInterceptable(declaration);
        }
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        List<Declaration> declarations = declarationsOf(bean);
        if (!declarations.isEmpty()) {
            methods.adaptTransactions();
            // A bean in a cycle shows its proxy only afterwards, and is seen again at the end of start-up.
            Proxies.putLast(methods, bean, declarations);
            // So that it is destroyed while Semel can still record its calls.
            Arrays.stream(beans.getBeanNamesForType(Engine.class, false, false))
                    .forEach(engine -> beans.registerDependentBean(engine, name));
            if (started) {
                declarations.forEach(declaration -> define(name, declaration));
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
        List<Declaration> declarations = declarationsOf(bean);
        if (declarations.isEmpty()) {
            return;
        }
        methods.adaptTransactions();
        declarations.forEach(Proxies::checkInterceptable);
        if (!Proxies.putLast(methods, bean, declarations)) {
            throw declarations
                    .get(0)
                    .refusal(
                            "is on the bean " + name + ", which has no proxy: it was registered as an instance, or made"
                                    + " early for a post-processor. Make it an ordinary bean");
        }
        declarations.forEach(declaration -> define(name, declaration));
    }

    private void inspect(String name, @Nullable Class<?> type) {
        List<Declaration> declarations = type == null ? List.of() : declarationsIn(type);
        if (declarations.isEmpty() || beans.containsBean(ScopedProxyUtils.getTargetBeanName(name))) {
            return;
        }
        if (beans.isSingleton(name)) {
            inspect(name, beans.getBean(name));
        } else if (!Modifier.isAbstract(declarations.get(0).type().getModifiers())) {
            declarations.forEach(Proxies::checkInterceptable);
            declarations.forEach(declaration -> define(name, declaration));
        }
    }

    private void define(String bean, Declaration declaration) {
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

    private List<Declaration> declarationsOf(Object bean) {
        if (bean instanceof AopInfrastructureBean) {
            return List.of();
        }
        List<Declaration> declarations = declarationsIn(AopProxyUtils.ultimateTargetClass(bean));
        // A Spring Data repository has annotations on an interface that its target does not implement.
        return declarations.isEmpty() && AopUtils.isJdkDynamicProxy(bean)
                ? declarationsIn(bean.getClass())
                : declarations;
    }

    private List<Declaration> declarationsIn(Class<?> type) {
        return declarationsByType.computeIfAbsent(type, MethodInspector::read);
    }

    /** A class whose methods mention a missing library cannot be proxied, nor read. */
    private static List<Declaration> read(Class<?> type) {
        try {
            return Declaration.allIn(ClassUtils.getUserClass(type));
        } catch (IllegalStateException e) {
            if (e.getCause() instanceof LinkageError) {
                return List.of();
            }
            throw e;
        }
    }
}
