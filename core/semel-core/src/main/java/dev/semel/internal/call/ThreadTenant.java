package dev.semel.internal.call;

import dev.semel.CallContext;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** See {@link CallContext#ofTenant}. */
public record ThreadTenant(Supplier<@Nullable String> getter, Consumer<@Nullable String> setter)
        implements CallContext {

    @Override
    public @Nullable String caller() {
        return null;
    }

    @Override
    public @Nullable String tenant() {
        return getter.get();
    }

    @Override
    public <V extends @Nullable Object> V callAs(String tenant, Callable<V> work) throws Exception {
        String before = getter.get();
        setter.accept(tenant);
        try {
            return work.call();
        } finally {
            setter.accept(before);
        }
    }
}
