package dev.semel.servlet.internal.exchange;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.control.RecordAccess;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.servlet.internal.container.FilterLog;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.Optional;

/** Runs handlers under one of the two guarantees. */
public interface HandlerRunner {

    /**
     * Runs the handler and sends its response, unless the call has been made before.
     *
     * @return the response to replay, or empty if the handler ran
     * @throws ProblemException if there is neither a response to send nor one to replay
     */
    Optional<StoredResponse> run(Call call, ProtectedExchange exchange) throws IOException, ServletException;

    /** Returns the records of all paths. */
    RecordAccess records();

    /** Returns the response to replay for a call whose handler did not run, or throws its refusal. */
    static Optional<StoredResponse> replayOf(Outcome<StoredResponse> outcome) {
        if (outcome instanceof Outcome.Refused<StoredResponse> refused) {
            if (refused.reason() == RefusedException.Reason.STORE_UNAVAILABLE) {
                FilterLog.LOG.warn(
                        "A request was refused: {}", refused.exception().getMessage());
            }
            throw ProblemException.of(refused.reason());
        }
        return Optional.of(((Outcome.Completed<StoredResponse>) outcome).value());
    }
}
