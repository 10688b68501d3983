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
        return callWithValue(getter, setter, tenant, work);
    }

    /** Calls work with a thread's variable set to a value, and then puts the earlier value back. */
    static <V extends @Nullable Object> V callWithValue(
            Supplier<@Nullable String> getter,
            Consumer<@Nullable String> setter,
            @Nullable String value,
            Callable<V> work)
            throws Exception {
        String before = getter.get();
        setter.accept(value);
        try {
            return work.call();
        } finally {
            setter.accept(before);
        }
    }
}
