package dev.semel.servlet;

import dev.semel.Doubt;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.TransactionBoundary;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admission.Admission;
import dev.semel.http.internal.recording.ResponseRecorder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The objects that serve the requests to a path.
 *
 * @param keyless on a transactional path, runs a request that has no key. Its record expires at once
 * @param errorPages stores the pages that the container renders for {@code sendError}
 */
record Route(
        RouteOptions options,
        Admission admission,
        ResponseRecorder recorder,
        Guard guard,
        @Nullable Guard keyless,
        Operation<StoredResponse> errorPages,
        @Nullable ReplayCheck replayCheck) {

    static Route of(
            Semel semel,
            RouteOptions options,
            @Nullable TransactionBoundary boundary,
            @Nullable ReplayCheck replayCheck) {
        HttpRules rules = options.rules();
        Guard guard = options.transactional()
                ? new TransactionalGuard(semel, options, options.retention(), boundary)
                : new LeasedGuard(semel, options);
        Operation<StoredResponse> errorPages = StoredResponse.operation(semel, rules)
                .retention(options.retention())
                .whenInDoubt(Doubt.rerun())
                .build();
        Guard keyless =
                options.transactional() ? new TransactionalGuard(semel, options, Duration.ofMillis(1), boundary) : null;
        return new Route(
                options, new Admission(rules), new ResponseRecorder(rules), guard, keyless, errorPages, replayCheck);
    }

    boolean isForm() {
        return options.form();
    }
}
