package dev.semel.internal.runtime;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/** Limits the threads that are inside the resolvers of each operation, since a resolver that hangs keeps its thread. */
public final class ResolverLimit {
    private static final int MAX_THREADS = 32;

    private final Map<String, Semaphore> permits = new ConcurrentHashMap<>();

    public Semaphore of(String operation) {
        return permits.computeIfAbsent(operation, name -> new Semaphore(MAX_THREADS));
    }
}
