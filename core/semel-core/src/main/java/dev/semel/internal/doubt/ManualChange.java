package dev.semel.internal.doubt;

import dev.semel.Blocking;
import dev.semel.NotInDoubtException;
import dev.semel.RecordInfo;
import dev.semel.Resolution;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import dev.semel.TooEarlyException;
import dev.semel.internal.Checks;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** A person's change to one attempt. Unlike an owner's write it is not pressed in the background: they are told. */
public final class ManualChange {
    private static final int MOST_TRIES = 8;
    private static final int LONGEST_SOURCE = 200;

    private final StoreClient node;
    private final Events events;
    private final PrintedId id;
    private final String source;

    public ManualChange(StoreClient node, Events events, String id, String source) {
        this.node = node;
        this.events = events;
        this.id = PrintedId.parse(id);
        this.source = Checks.identifier("source", source, LONGEST_SOURCE);
    }

    /** Applies {@code transition} if the attempt is still in doubt and {@code check} does not throw. */
    public void resolve(Consumer<RecordInfo> check, Resolution<?> resolution, Transition transition) {
        events.resolved(
                apply(
                        found -> {
                            RecordInfo record = inDoubt(found);
                            check.accept(record);
                            if (resolution.kind() == Resolution.Kind.NOT_HAPPENED) {
                                checkSettled(record);
                            }
                        },
                        transition),
                resolution,
                source);
    }

    /** Says that the attempt did not happen, if it is still in doubt, even while its request may take effect. */
    public void forceNotHappened() {
        events.resolved(apply(this::inDoubt, StateMachine.didNotHappen()), Resolution.notHappened(), source);
    }

    /** Completes the record without a result, if the attempt is still interrupted. */
    public void abandon() {
        events.abandoned(apply(this::checkInterrupted, StateMachine.abandon()), source);
    }

    /** Returns the record as it was just before. */
    private RecordInfo apply(Consumer<Optional<RecordInfo>> check, Transition transition) {
        Optional<DecodedRecord> found = read();
        for (int tries = 0; tries < MOST_TRIES; tries++) {
            check.accept(RecordInfo.of(found));
            DecodedRecord entry = found.orElseThrow();
            long stamp = entry.stored().stamp();
            // A command that was sent twice answers false, so a false is checked against the record.
            boolean applied;
            if (transition.apply(entry.contents()) instanceof Change.Put put) {
                Write write = put.toWrite(entry.id());
                applied = Blocking.await(node.replace(stamp, write, node.timeout()));
                found = applied ? found : read();
                applied |= found.filter(now -> now.stored().stamp() == write.stamp())
                        .isPresent();
            } else {
                applied = Blocking.await(node.remove(entry.id(), stamp));
                found = applied ? found : read();
                applied |= found.isEmpty();
            }
            if (applied) {
                return new RecordInfo(entry);
            }
        }
        throw StoreUnavailableException.of(
                new StoreException(StoreException.Kind.NOT_APPLIED, "Another writer has record " + id + " locked"));
    }

    private Optional<DecodedRecord> read() {
        return Blocking.await(node.read(id.record()));
    }

    private RecordInfo inDoubt(Optional<RecordInfo> found) {
        RecordInfo record = found.orElseThrow(() -> notInDoubt("there is no such record"));
        switch (record.state()) {
            case COMPLETED -> throw notInDoubt("it is completed");
            case RUNNING -> throw notInDoubt("it is running");
            case INTERRUPTED -> throw notInDoubt("it is between two steps, and a retry resumes it");
            default -> {}
        }
        if (!record.id().equals(id.toString())) {
            throw notInDoubt("a later attempt, " + record.id() + ", is the one in doubt now");
        }
        return record;
    }

    private static void checkSettled(RecordInfo record) {
        Duration left = Duration.between(record.readAt(), record.settlesAt().orElseThrow());
        if (left.compareTo(Duration.ZERO) > 0) {
            throw new TooEarlyException(record.id(), left);
        }
    }

    private void checkInterrupted(Optional<RecordInfo> found) {
        if (found.filter(record ->
                        record.state() == State.INTERRUPTED && record.id().equals(id.toString()))
                .isEmpty()) {
            throw new IllegalStateException("Record " + id + " was not abandoned: that attempt is not interrupted. Now"
                    + " there is " + found.map(RecordInfo::toString).orElse("no such record"));
        }
    }

    private NotInDoubtException notInDoubt(String why) {
        return new NotInDoubtException(id.toString(), why);
    }
}
