package dev.semel.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lends a store the thread that is about to wait for its answer. A store with a blocking driver then saves the two
 * wake-ups of passing a request to its own thread and back.
 *
 * <p>The store's task runs only after the request has been started, so the store's methods still never block, and the
 * caller's timers are already running.
 */
public final class WaitingThread {
    private static final ThreadLocal<@Nullable WaitingThread> LENT = new ThreadLocal<>();
    private static final MethodHandle IS_VIRTUAL = findIsVirtual();

    private @Nullable Consumer<Duration> task;

    private WaitingThread() {}

    /** Starts a request, and then runs the task that its store left, if any. That may block for {@code limit}. */
    public static <V> V lend(Duration limit, Supplier<V> request) {
        WaitingThread outer = LENT.get();
        WaitingThread loan = new WaitingThread();
        LENT.set(loan);
        V started;
        try {
            started = request.get();
        } finally {
            LENT.set(outer);
        }
        if (loan.task != null) {
            loan.task.accept(limit);
        }
        return started;
    }

    /**
     * Leaves a task for the current thread, if that is lent and has none yet, and returns whether it did. The task is
     * given the longest that it may block. A store must answer in the end even if its task is never run.
     */
    public static boolean borrow(Consumer<Duration> task) {
        WaitingThread loan = LENT.get();
        if (loan == null || loan.task != null || !mayUseSockets(Thread.currentThread())) {
            return false;
        }
        loan.task = task;
        return true;
    }

    /** An interrupt closes the socket that a virtual thread is using, and some drivers pin such a thread. */
    private static boolean mayUseSockets(Thread thread) {
        try {
            return !thread.isInterrupted() && !(boolean) IS_VIRTUAL.invokeExact(thread);
        } catch (Throwable unexpected) {
            return false;
        }
    }

    private static MethodHandle findIsVirtual() {
        try {
            return MethodHandles.publicLookup()
                    .findVirtual(Thread.class, "isVirtual", MethodType.methodType(boolean.class));
        } catch (ReflectiveOperationException beforeJava21) {
            return MethodHandles.dropArguments(MethodHandles.constant(boolean.class, false), 0, Thread.class);
        }
    }
}
