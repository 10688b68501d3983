package dev.semel.internal;

import java.time.Duration;
import java.util.function.Predicate;

/**
 * What it means to hold a record: as its owner, or as the one node that asks about it.
 *
 * @param isMine whether an unfinished record still carries this holder's token
 * @param renewal what prolongs the hold by {@code term}
 */
public record Role(Predicate<Contents> isMine, Transition renewal, Duration term) {

    /** The attempt with this token. */
    public static Role owner(long token, Duration lease) {
        return new Role(contents -> contents.progress().owner() == token, StateMachine.renew(lease), lease);
    }

    /** The asker with this token. */
    public static Role asker(long token, Entry found, Duration term) {
        return new Role(
                contents -> contents.asking().asker() == token,
                current -> StateMachine.ask(found, current, token, term),
                term);
    }

    boolean holds(Entry entry) {
        return !entry.stored().completed() && isMine.test(entry.contents());
    }
}
