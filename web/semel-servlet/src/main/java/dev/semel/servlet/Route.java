package dev.semel.servlet;

import dev.semel.Doubt;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.TransactionBoundary;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admission.Admission;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What serves the requests to a path.
 *
 * @param keyless on a transactional path, gives a request without a key its transaction and a record that expires at once
 * @param errorPages keeps the pages that the container renders for {@code sendError}
 */
record Route(
        HttpRules rules,
        Admission admission,
        Guard guard,
        @Nullable Guard keyless,
        Operation<StoredResponse> errorPages,
        @Nullable ReplayCheck replayCheck,
        boolean isForm) {

    static Route of(
            Semel semel,
            HttpRules rules,
            Protection protection,
            boolean form,
            @Nullable TransactionBoundary boundary,
            @Nullable ReplayCheck replayCheck) {
        Guard guard = protection.isTransactional()
                ? new TransactionalGuard(semel, rules, protection, boundary)
                : new LeasedGuard(semel, rules, protection);
        Operation<StoredResponse> errorPages = StoredResponse.operation(semel, rules)
                .retention(protection.retention())
                .whenInDoubt(Doubt.rerun())
                .build();
        Guard keyless = protection.isTransactional()
                ? new TransactionalGuard(semel, rules, protection.retention(Duration.ofMillis(1)), boundary)
                : null;
        return new Route(rules, protection.admission(rules), guard, keyless, errorPages, replayCheck, form);
    }
}
