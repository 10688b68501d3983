package dev.semel.spring.internal.method;

import dev.semel.Call;
import dev.semel.DurableOperation;
import dev.semel.Resolution;
import dev.semel.Status;
import dev.semel.Step;
import dev.semel.internal.Text;
import dev.semel.spring.IdempotentCall;
import dev.semel.spring.IdempotentCalls;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The annotated methods by name, for what the application does to their calls without running them. Thread-safe. */
public final class DefinedMethods implements IdempotentCalls {
    private final Map<String, Actions> byName = new ConcurrentHashMap<>();

    /** What can be done to the calls of one method. Only a durable one has a {@code durable} operation. */
    record Actions(
            CallFactory calls,
            Function<Call, Status<Object>> status,
            Function<Call, Status<Object>> cancel,
            @Nullable DurableOperation<?, Object> durable) {}

    void add(String name, Actions actions) {
        byName.put(name, actions);
    }

    @Override
    public IdempotentCall of(String name, String key) {
        Actions actions = byName.get(name);
        if (actions == null) {
            throw new IllegalArgumentException("No @Idempotent method is named " + Text.quote(name)
                    + ". Apart from Kafka" + " listeners, whose messages have no caller, the methods are "
                    + new TreeSet<>(byName.keySet()));
        }
        return new NamedCall(name, actions, key, null, null);
    }

    private record NamedCall(
            String name,
            Actions actions,
            String key,
            @Nullable String namedCaller,
            @Nullable String namedTenant) implements IdempotentCall {

        @Override
        public IdempotentCall caller(String caller) {
            return new NamedCall(name, actions, key, Objects.requireNonNull(caller, "caller"), namedTenant);
        }

        @Override
        public IdempotentCall tenant(String tenant) {
            return new NamedCall(name, actions, key, namedCaller, Objects.requireNonNull(tenant, "tenant"));
        }

        @Override
        public Status<Object> status() {
            return actions.status().apply(call(true));
        }

        @Override
        public Status<Object> cancel() {
            return actions.cancel().apply(call(true));
        }

        @Override
        public <R extends @Nullable Object> boolean settle(Step.Outside<R> step, Resolution<R> resolution) {
            DurableOperation<?, Object> durable = actions.durable();
            if (durable == null) {
                throw new IllegalStateException("The method " + Text.quote(name) + " is not durable, so nothing would"
                        + " go on after a callback. Set durable = true, or give its step a resolver");
            }
            return durable.settle(call(false), step, resolution);
        }

        private Call call(boolean comparesCredential) {
            return actions.calls().withoutArguments(key, namedCaller, namedTenant, comparesCredential);
        }
    }
}
