package dev.semel.internal.call;

import dev.semel.internal.record.RecordData.Request;
import java.time.Duration;
import java.util.Map;

/**
 * The settings of an operation that runs under a lease.
 *
 * @param settle how long after a record falls into doubt a person may say that it did not happen
 * @param minSettle the settle delay that the operation itself declares, or zero: no resolver has a shorter one
 * @param workTime how much later a record settles if its lease ran out
 * @param effects what can be in doubt: the operation itself under the empty name, or its outside steps under theirs
 */
public record LeaseSettings(
        Duration lease,
        Duration settle,
        Duration minSettle,
        Duration workTime,
        HarmlessFailures harmless,
        Map<String, Effect<?>> effects) {

    /** Returns the settings of a transactional operation, whose lease matters only if its work commits by itself. */
    public static LeaseSettings ofTransactions(Duration lease) {
        return new LeaseSettings(
                lease, Request.DEFAULT_SETTLE, Duration.ZERO, Duration.ZERO, HarmlessFailures.NONE, Map.of());
    }

    /** Returns how long a record must have been in doubt before the resolver's "it did not happen" counts. */
    public Duration settleOf(Effect<?> effect) {
        return longer(effect.settle(), minSettle);
    }

    LeaseSettings with(Effect<?> effect) {
        Duration delay = effect.hasResolver() ? longer(effect.settle(), settle) : settle;
        return new LeaseSettings(lease, delay, minSettle, workTime, harmless, Map.of("", effect));
    }

    private static Duration longer(Duration one, Duration other) {
        return one.compareTo(other) > 0 ? one : other;
    }
}
