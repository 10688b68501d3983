package dev.semel.spring.internal.kafka;

import dev.semel.internal.Causes;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** Wraps interfaces in proxies, because their methods differ between the versions of Kafka and of Spring. */
final class Forwarding {
    /** Handles a call to a proxy. */
    interface Handler {
        @Nullable
        Object handle(Method method, @Nullable Object[] arguments) throws Throwable;
    }

    private Forwarding() {}

    /** Creates a proxy that equals only itself. */
    static <T> T proxy(Class<T> type, Handler handler) {
        InvocationHandler calls = (proxy, method, arguments) -> method.getName().equals("equals")
                ? Boolean.valueOf(proxy == arguments[0])
                : handler.handle(method, arguments == null ? new Object[0] : arguments);
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, calls));
    }

    /** Calls the method, and throws the target's own exception. */
    static @Nullable Object call(Object target, Method method, @Nullable Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw Causes.causeOrSelf(e);
        }
    }
}
