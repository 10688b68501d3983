package dev.semel.spring.internal.boot;

import dev.semel.spring.internal.method.DeclarationException;
import dev.semel.store.StoreException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.annotation.Order;

/** Reports Semel's start-up failures in a few lines, in place of a stack trace. */
@Order(0)
public final class StartupAdvice implements FailureAnalyzer {

    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof NoStoreException noStore) {
                return new FailureAnalysis(noStore.problem(), noStore.advice(), cause);
            }
            if (cause instanceof DeclarationException) {
                return new FailureAnalysis(cause.getMessage(), "Correct that method's declaration.", cause);
            }
            if (cause instanceof StoreException) {
                return new FailureAnalysis(
                        "Semel cannot use its store. " + cause.getMessage(),
                        "Check the server, and the semel.jdbc or semel.redis properties.",
                        cause);
            }
        }
        return null;
    }
}
