package dev.semel.bench.leased;

import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.bench.Workload;

/** A synchronous leased call, whose key is bound to a payload of 200 bytes. */
public record SemelGuard(Operation<String> operation) implements Guard {

    @Override
    public boolean isFirst(String key) {
        Outcome<String> outcome = operation.tryRun(Call.of(key).payload(Workload.RESULT), attempt -> Workload.RESULT);
        if (outcome instanceof Outcome.Completed<String> completed && Workload.RESULT.equals(completed.value())) {
            return !completed.replayed();
        }
        throw new IllegalStateException("A call ended as " + outcome);
    }
}
