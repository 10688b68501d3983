package dev.semel.spring.internal.context;

import dev.semel.Attempt;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The attempt, or the steps, of the work that a thread is running. Scopes nest, and the inner one hides the outer. */
public final class CallScope {
    private static final CallScope NONE = new CallScope(null, null, null);
    private static final ThreadLocal<CallScope> CURRENT = new ThreadLocal<>();

    private final @Nullable Attempt attempt;
    private final @Nullable MethodSteps steps;
    private final @Nullable DownstreamKey downstreamKey;

    private CallScope(@Nullable Attempt attempt, @Nullable MethodSteps steps, @Nullable DownstreamKey downstreamKey) {
        this.attempt = attempt;
        this.steps = steps;
        this.downstreamKey = downstreamKey;
    }

    /** Puts the previous scope back. */
    public interface Exit extends AutoCloseable {
        @Override
        void close();
    }

    /** This thread's scope, which may have neither an attempt nor steps. */
    public static CallScope current() {
        return Objects.requireNonNullElse(CURRENT.get(), NONE);
    }

    /** Whether the thread is in a scope at all, if only an empty one. */
    public static boolean isEntered() {
        return CURRENT.get() != null;
    }

    /** An executor whose tasks have this thread's attempt, and this downstream key. Steps stay on their own thread. */
    public static Executor carryTo(Executor executor, @Nullable DownstreamKey downstreamKey) {
        CallScope carried = new CallScope(current().attempt, null, downstreamKey);
        return task -> executor.execute(() -> {
            try (Exit scope = carried.enter()) {
                task.run();
            }
        });
    }

    /** Makes this the thread's attempt. */
    public static Exit enter(Attempt attempt) {
        return new CallScope(attempt, null, new DownstreamKey(attempt::downstreamKey)).enter();
    }

    public static Exit enter(MethodSteps steps) {
        return new CallScope(null, steps, DownstreamKey.none()).enter();
    }

    public static Exit enterTransactional() {
        return new CallScope(null, null, DownstreamKey.none()).enter();
    }

    /** Hides the enclosing call's attempt from a method that has none. */
    public static Exit enterEmpty() {
        return NONE.enter();
    }

    private Exit enter() {
        CallScope outer = CURRENT.get();
        CURRENT.set(this);
        return outer == null ? CURRENT::remove : () -> CURRENT.set(outer);
    }

    /** The attempt, if the work has one. */
    public @Nullable Attempt attempt() {
        return attempt;
    }

    /** The steps of the running method. */
    public MethodSteps steps() {
        if (steps == null) {
            throw new IllegalStateException("Steps are run by an @Idempotent method that lists their beans in steps,"
                    + " on its own thread, and not from inside another step");
        }
        return steps;
    }

    /** The work's downstream key, or null outside any call. */
    public @Nullable DownstreamKey downstreamKey() {
        return downstreamKey;
    }
}
