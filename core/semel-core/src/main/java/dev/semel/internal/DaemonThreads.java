package dev.semel.internal;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Creates daemon threads. They inherit no thread-local values, because they outlive the request that starts them. */
public final class DaemonThreads {
    private DaemonThreads() {}

    /** Returns a thread that has not started. */
    public static Thread create(String name, Runnable task) {
        Thread thread = new Thread(null, task, name, 0, false);
        thread.setDaemon(true);
        return thread;
    }

    /** Returns a factory that gives every thread the same name. */
    public static ThreadFactory named(String name) {
        return task -> create(name, task);
    }

    /** Returns a factory that names its threads with the prefix and a number, starting at 1. */
    public static ThreadFactory numbered(String prefix) {
        AtomicInteger count = new AtomicInteger();
        return task -> create(prefix + count.incrementAndGet(), task);
    }
}
