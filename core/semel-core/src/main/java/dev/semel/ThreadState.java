package dev.semel;

import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Something that the calling thread knows and that durable work needs when it is finished on another thread or node, such
 * as the user or a trace. See {@link DurableOperation.Builder#carry}. A {@link CallContext} is one too.
 */
public interface ThreadState {
    /**
     * Returns the state of the current thread. It is stored as it is until the work completes, so never include a
     * credential. All the states of an operation share one map of up to 65,536 characters, so give the keys a prefix.
     */
    Map<String, String> save();

    /** Calls {@code work} on this thread with the saved state, and then puts the thread's earlier state back. */
    <V extends @Nullable Object> V callWith(Map<String, String> saved, Callable<V> work) throws Exception;
}
