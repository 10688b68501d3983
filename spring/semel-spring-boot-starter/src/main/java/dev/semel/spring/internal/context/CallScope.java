package dev.semel.spring.internal.context;

import dev.semel.Attempt;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The attempt, steps and downstream key of a thread's work. Scopes nest, and the inner one hides the outer. */
public record CallScope(
        @Nullable Attempt attempt,
        @Nullable MethodSteps steps,
        @Nullable DownstreamKey downstreamKey) {
    /** Has nothing. Entering it hides the enclosing call's attempt from a method that has none. */
    public static final CallScope EMPTY = new CallScope(null, null, null);

    private static final ThreadLocal<CallScope> CURRENT = new ThreadLocal<>();

    /** Restores the previous scope. */
    public interface Exit extends AutoCloseable {
        @Override
        void close();
    }

    public static CallScope of(Attempt attempt) {
        return new CallScope(attempt, null, new DownstreamKey(attempt::downstreamKey));
    }

    public static CallScope of(MethodSteps steps) {
        return new CallScope(null, steps, DownstreamKey.forbidden());
    }

    public static CallScope transactional() {
        return new CallScope(null, null, DownstreamKey.forbidden());
    }

    /** Returns this thread's scope, or {@link #EMPTY}. */
    public static CallScope current() {
        return Objects.requireNonNullElse(CURRENT.get(), EMPTY);
    }

    /** Returns whether the thread has entered a scope, even the empty one. */
    static boolean isEntered() {
        return CURRENT.get() != null;
    }

    /** Returns an executor whose tasks have this thread's attempt and downstream key. Steps stay on this thread. */
    public static Executor carryTo(Executor executor) {
        CallScope carried = new CallScope(current().attempt, null, DownstreamKey.current());
        return task -> executor.execute(() -> {
            try (Exit scope = carried.enter()) {
                task.run();
            }
        });
    }

    /** Makes this the thread's scope. */
    public Exit enter() {
        CallScope outer = CURRENT.get();
        CURRENT.set(this);
        return outer == null ? CURRENT::remove : () -> CURRENT.set(outer);
    }

    public MethodSteps requireSteps() {
        if (steps == null) {
            throw new IllegalStateException("The step was not run. Run steps from an @Idempotent method that lists"
                    + " their beans in steps, on that method's thread, and not from inside another step");
        }
        return steps;
    }
}
