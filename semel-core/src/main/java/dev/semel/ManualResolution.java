package dev.semel;

import dev.semel.internal.Change;
import dev.semel.internal.Checks;
import dev.semel.internal.Entry;
import dev.semel.internal.Node;
import dev.semel.internal.PrintedId;
import dev.semel.internal.StateMachine;
import dev.semel.internal.Transition;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import java.util.Optional;
import java.util.function.Consumer;

/** A person's resolution of one attempt. Unlike an owner's write it is not pressed in the background: they are told. */
final class ManualResolution {
    private static final int MOST_TRIES = 8;
    private static final int LONGEST_SOURCE = 200;

    private final Node node;
    private final Events events;
    private final PrintedId id;

    ManualResolution(Node node, Events events, String id) {
        this.node = node;
        this.events = events;
        this.id = PrintedId.parse(id);
    }

    /** Applies {@code transition} if the attempt is still in doubt and {@code check} does not throw. */
    void apply(Consumer<RecordInfo> check, Resolution<?> resolution, Transition transition, String source) {
        Checks.identifier("source of a resolution", source, LONGEST_SOURCE);
        Optional<Entry> found = read();
        for (int tries = 0; tries < MOST_TRIES; tries++) {
            Entry entry = inDoubt(found);
            check.accept(new RecordInfo(entry));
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
                events.resolved(new RecordInfo(entry), resolution, source);
                return;
            }
        }
        throw StoreUnavailableException.of(
                new StoreException(StoreException.Kind.NOT_APPLIED, "Another writer has record " + id + " locked"));
    }

    private Optional<Entry> read() {
        return Blocking.await(node.read(id.record()));
    }

    private Entry inDoubt(Optional<Entry> found) {
        Entry entry = found.orElseThrow(() -> notInDoubt("there is no such record"));
        switch (StateMachine.stateOf(entry)) {
            case COMPLETED -> throw notInDoubt("it is completed");
            case RUNNING -> throw notInDoubt("it is running");
            case INTERRUPTED -> throw notInDoubt("it is between two steps, and a retry resumes it");
            default -> {}
        }
        if (!PrintedId.of(entry).equals(id)) {
            throw notInDoubt("a later attempt, " + PrintedId.of(entry) + ", is the one in doubt now");
        }
        return entry;
    }

    private NotInDoubtException notInDoubt(String why) {
        return new NotInDoubtException(id.toString(), why);
    }
}
