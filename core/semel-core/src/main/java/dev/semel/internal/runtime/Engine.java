package dev.semel.internal.runtime;

import dev.semel.CallContext;
import dev.semel.StoreUnavailableException;
import dev.semel.store.Transactions;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** What all the operations and locks of one Semel share. */
public record Engine(
        String namespace,
        @Nullable CallContext context,
        StoreClient store,
        InFlight inFlight,
        Events events,
        ResolverLimit resolvers) {

    public Scheduler scheduler() {
        return store.scheduler();
    }

    /** Runs a user's code as a call's tenant, which is empty if there is none. */
    public <V extends @Nullable Object> V callAs(String tenant, Callable<V> code) throws Exception {
        return context == null || tenant.isEmpty() || tenant.equals(context.tenant())
                ? code.call()
                : context.callAs(tenant, code);
    }

    /** Returns the store's transactions, or throws an error that says that {@code user} needs them. */
    public Transactions transactions(String user) {
        return store.direct()
                .transactions()
                .orElseThrow(() -> new IllegalStateException(user + " needs a SQL store, since its record commits with"
                        + " its writes, and this Semel's store is a "
                        + store.direct().getClass().getSimpleName()));
    }

    /** Throws {@link StoreUnavailableException} if the Semel has begun to close. */
    public void checkOpen() {
        if (inFlight.isClosing()) {
            throw Errors.closed();
        }
    }
}
