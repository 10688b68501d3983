package dev.semel.internal.call;

import dev.semel.Doubt;
import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.internal.Text;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.RecordData.Kind;
import dev.semel.internal.record.StateMachine.Policy;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.StoreClient;
import java.time.Duration;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An operation as its builder left it.
 *
 * @param settle how long after a record falls into doubt a person may say that it did not happen
 * @param minSettle the settle delay that the operation itself declares, or zero: no resolver has a shorter one
 * @param workTime how much later a record settles whose lease ran out
 * @param effects what can be in doubt: the operation itself under the empty name, or its outside steps under theirs
 */
public record OperationDefinition<T extends @Nullable Object>(
        Semel semel,
        String name,
        OutcomeCodec<T> results,
        Duration retention,
        Duration longestWait,
        Duration lease,
        Duration settle,
        Duration minSettle,
        Duration workTime,
        Predicate<Throwable> harmless,
        Kind kind,
        Map<String, Effect<?>> effects) {

    public StoreClient node() {
        return semel.node();
    }

    public Events events() {
        return semel.events();
    }

    /** How long a caller waits for its ending to be stored. It is longer than one request, to ride out one failure. */
    public Duration patience() {
        return node().timeout().plus(node().timeout());
    }

    public boolean stepped() {
        return kind == Kind.STEPPED;
    }

    /** Names a call in a message. */
    public String subject(String key) {
        return "key " + Text.quote(key) + " of operation " + Text.quote(name);
    }

    /** What a record is in doubt about. What this definition does not know, it holds. */
    public Effect<?> effectOf(DecodedRecord entry) {
        Effect<?> effect = effects.get(entry.contents().progress().step());
        return effect == null ? new Effect<>(results, Doubt.hold()) : effect;
    }

    /** How long a record must have been in doubt before the resolver's "it did not happen" counts. */
    public Duration settleOf(Effect<?> effect) {
        Duration own = effect.doubt().settle();
        return own.compareTo(minSettle) > 0 ? own : minSettle;
    }

    public boolean owns(RecordInfo record) {
        return record.namespace().equals(semel.namespace())
                && record.operation().equals(name);
    }

    public OperationDefinition<T> with(Doubt<T> doubt) {
        Map<String, Effect<?>> effect = Map.of("", new Effect<>(results, doubt));
        boolean settlesLater =
                doubt.policy().kind() == Policy.Kind.ASK && doubt.settle().compareTo(settle) > 0;
        return new OperationDefinition<>(
                semel,
                name,
                results,
                retention,
                longestWait,
                lease,
                settlesLater ? doubt.settle() : settle,
                minSettle,
                workTime,
                harmless,
                kind,
                effect);
    }
}
