package dev.semel.spring.internal.method;

import dev.semel.Outcome;
import dev.semel.internal.Text;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;

/** The Micrometer observation of one call. Its tags never hold a key or a caller. */
final class CallObservation {
    private final Observation observation;

    CallObservation(ObservationRegistry registry, String operation, String guarantee) {
        observation = Observation.createNotStarted("semel.method", registry)
                .contextualName(operation)
                .lowCardinalityKeyValue("operation", operation)
                .lowCardinalityKeyValue("guarantee", guarantee)
                .start();
    }

    Observation.Scope openScope() {
        return observation.openScope();
    }

    void end(Outcome<?> outcome) {
        if (outcome instanceof Outcome.Failed<?> failed) {
            observation.error(failed.cause());
        }
        stop(nameOf(outcome));
    }

    /** Ends the observation of work that finished in a transaction which then did not commit. */
    void endRolledBack() {
        stop("rolled-back");
    }

    /** Ends the observation of durable work that is stored, and that the call does not wait for. */
    void endSubmitted() {
        stop("submitted");
    }

    private void stop(String outcome) {
        observation.lowCardinalityKeyValue("outcome", outcome).stop();
    }

    private static String nameOf(Outcome<?> outcome) {
        if (outcome instanceof Outcome.Refused<?> refused) {
            return Text.kebabCase(refused.reason());
        }
        if (outcome instanceof Outcome.Failed<?> failed) {
            return failed.inDoubt() ? "in-doubt" : "failed";
        }
        if (!Outcomes.isFresh(outcome)) {
            return "replayed";
        }
        return outcome instanceof Outcome.Rejected ? "rejected" : "completed";
    }
}
