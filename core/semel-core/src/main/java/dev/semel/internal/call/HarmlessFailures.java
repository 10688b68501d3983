package dev.semel.internal.call;

import dev.semel.internal.runtime.Events;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Tests whether what the work threw has been declared to mean that nothing happened. Immutable. */
public final class HarmlessFailures implements Predicate<Throwable> {
    public static final HarmlessFailures NONE = new HarmlessFailures(List.of());

    private static final int MAX_WRAPPERS = 8;

    /**
     * Exceptions that only carry one failure of one try. Any other may mean more than its cause does: a database that
     * cannot be reached after the charge, or a retry library's last failure after a timeout.
     */
    private static final Set<String> WRAPPERS = Set.of(
            "java.io.UncheckedIOException",
            "java.lang.reflect.InvocationTargetException",
            "java.lang.reflect.UndeclaredThrowableException",
            "java.util.concurrent.CompletionException",
            "java.util.concurrent.ExecutionException",
            "jakarta.ws.rs.ProcessingException",
            "org.springframework.web.client.ResourceAccessException",
            "org.springframework.web.reactive.function.client.WebClientRequestException");

    private final List<Predicate<? super Throwable>> tests;

    private HarmlessFailures(List<Predicate<? super Throwable>> tests) {
        this.tests = tests;
    }

    public HarmlessFailures with(Class<? extends Throwable> type) {
        return with(thrown -> carries(thrown, type));
    }

    public HarmlessFailures with(Predicate<? super Throwable> test) {
        List<Predicate<? super Throwable>> more = new ArrayList<>(tests);
        more.add(test);
        return new HarmlessFailures(more);
    }

    @Override
    public boolean test(Throwable thrown) {
        try {
            return tests.stream().anyMatch(test -> test.test(thrown));
        } catch (RuntimeException | Error e) {
            Events.LOG.error("A test for harmless failures threw, so the record is left in doubt", e);
            return false;
        }
    }

    private static boolean carries(Throwable thrown, Class<? extends Throwable> type) {
        Throwable next = thrown;
        for (int depth = 0; next != null && depth <= MAX_WRAPPERS; depth++) {
            if (type.isInstance(next)) {
                return true;
            }
            next = WRAPPERS.contains(next.getClass().getName()) && hasNoOtherFailure(next) ? next.getCause() : null;
        }
        return false;
    }

    /** Retry libraries attach the failures of earlier tries. Reactor attaches only notes on where it was called. */
    private static boolean hasNoOtherFailure(Throwable wrapper) {
        for (Throwable other : wrapper.getSuppressed()) {
            boolean reactorNote = other.getClass().getName().startsWith("reactor.core.")
                    || "#block terminated with an error".equals(other.getMessage());
            if (!reactorNote) {
                return false;
            }
        }
        return true;
    }
}
