package dev.semel.internal.lease;

import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.RecordData;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Transition;
import java.time.Duration;
import java.util.function.Predicate;

/**
 * What it means to hold a record: as its owner, or as the one node that asks about it.
 *
 * @param isMine whether an unfinished record still carries this holder's token
 * @param renewal what prolongs the hold by {@code term}
 */
public record HolderRole(Predicate<RecordData> isMine, Transition renewal, Duration term) {

    /** The attempt with this token. */
    public static HolderRole owner(long token, Duration lease) {
        return new HolderRole(contents -> contents.progress().owner() == token, StateMachine.renew(lease), lease);
    }

    /** The asker with this token. */
    public static HolderRole asker(long token, DecodedRecord found, Duration term) {
        return new HolderRole(
                contents -> contents.asking().asker() == token,
                current -> StateMachine.ask(found, current, token, term),
                term);
    }

    boolean holds(DecodedRecord entry) {
        return !entry.stored().completed() && isMine.test(entry.contents());
    }
}
