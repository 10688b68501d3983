package dev.semel.internal.call;

import dev.semel.Resolution;
import dev.semel.internal.Text;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.RecordKind;
import dev.semel.internal.record.StateMachine.Policy;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.RecordId;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An operation as its builder left it.
 *
 * @param maxWait how long a duplicate waits for a running call
 */
public record OperationDefinition<T extends @Nullable Object>(
        Engine engine,
        String name,
        RecordKind kind,
        OutcomeCodec<T> codec,
        Duration retention,
        Duration maxWait,
        LeaseSettings leasing) {

    public StoreClient store() {
        return engine.store();
    }

    public Events events() {
        return engine.events();
    }

    public Duration lease() {
        return leasing.lease();
    }

    /** Names a call in a message. */
    public String subject(RecordId id) {
        return "key " + Text.quote(PrintedId.keyOf(id)) + " of operation " + Text.quote(name);
    }

    /** Returns what a record is in doubt about. An effect that this definition does not know waits for a person. */
    public Effect<?> effectOf(DecodedRecord record) {
        Effect<?> effect = leasing.effects().get(record.progress().step());
        return effect != null
                ? effect
                : new Effect<>(codec, Policy.HOLD, any -> CompletableFuture.completedStage(Resolution.unknown()));
    }

    public boolean owns(DecodedRecord record) {
        return record.request().namespace().equals(engine.namespace())
                && record.request().operation().equals(name);
    }

    /** Throws {@link IllegalArgumentException} unless the record is this operation's. */
    public void checkOwns(DecodedRecord record) {
        if (!owns(record)) {
            throw new IllegalArgumentException("Record " + record.printedId() + " belongs to operation "
                    + Text.quote(record.request().operation()) + " in namespace "
                    + Text.quote(record.request().namespace())
                    + ", not to " + Text.quote(name) + " in " + Text.quote(engine.namespace()));
        }
    }

    /** Returns this operation, which has no steps, with another doubt policy. */
    public OperationDefinition<T> with(Effect<T> effect) {
        return new OperationDefinition<>(engine, name, kind, codec, retention, maxWait, leasing.with(effect));
    }
}
