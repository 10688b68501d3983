package dev.semel.servlet.internal.exchange;

import dev.semel.Doubt;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.TransactionBoundary;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admission.Admission;
import dev.semel.http.internal.recording.ResponseRecorder;
import dev.semel.servlet.ReplayCheck;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The objects that serve the requests to a path.
 *
 * @param keyless on a transactional path, runs a request that has no key. Its record expires at once
 * @param errorPages stores the pages that the container renders for {@code sendError}
 */
public record Route(
        RouteOptions options,
        Admission admission,
        ResponseRecorder recorder,
        HandlerRunner runner,
        @Nullable HandlerRunner keyless,
        Operation<StoredResponse> errorPages,
        @Nullable ReplayCheck replayCheck) {

    public static Route of(
            Semel semel,
            RouteOptions options,
            @Nullable TransactionBoundary boundary,
            @Nullable ReplayCheck replayCheck) {
        HttpRules rules = options.rules();
        HandlerRunner runner = options.transactional()
                ? new TransactionalRunner(semel, options, options.retention(), boundary)
                : new LeasedRunner(semel, options);
        Operation<StoredResponse> errorPages = StoredResponse.operation(semel, rules)
                .retention(options.retention())
                .whenInDoubt(Doubt.rerun())
                .build();
        HandlerRunner keyless = options.transactional()
                ? new TransactionalRunner(semel, options, Duration.ofMillis(1), boundary)
                : null;
        return new Route(
                options, new Admission(rules), new ResponseRecorder(rules), runner, keyless, errorPages, replayCheck);
    }

    public boolean isForm() {
        return options.form();
    }
}
