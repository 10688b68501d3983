package dev.semel.internal;

import dev.semel.ThreadState;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Gives every attempt the application's class loader. Semel's threads have that of whichever thread started them. */
public record ClassLoaderState(@Nullable ClassLoader loader) implements ThreadState {

    @Override
    public Map<String, String> save() {
        return Map.of();
    }

    @Override
    public <V extends @Nullable Object> V callWith(Map<String, String> saved, Callable<V> work) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader outer = thread.getContextClassLoader();
        thread.setContextClassLoader(loader == null ? outer : loader);
        try {
            return work.call();
        } finally {
            thread.setContextClassLoader(outer);
        }
    }
}
