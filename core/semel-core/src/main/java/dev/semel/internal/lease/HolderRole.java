package dev.semel.internal.lease;

import dev.semel.internal.record.RecordData;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Transition;
import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * What it means to hold a record: as its owner, or as the one node that asks its resolver.
 *
 * @param hasToken whether an unfinished record still carries this holder's token
 * @param renewal keeps the record for another {@code term}
 */
public record HolderRole(Predicate<RecordData> hasToken, Transition renewal, Duration term) {

    /** Returns the role of the attempt with this token. */
    public static HolderRole owner(long token, Duration lease) {
        return new HolderRole(data -> data.progress().owner() == token, StateMachine.renew(lease), lease);
    }

    /** Returns the role of the resolver call with this token. */
    public static HolderRole resolver(long token, LongSupplier storeTime, Duration term) {
        return new HolderRole(
                data -> data.resolverTurn().token() == token,
                current -> StateMachine.takeResolverTurn(current, token, storeTime.getAsLong() + term.toMillis()),
                term);
    }

    boolean holds(RecordData data) {
        return !data.progress().phase().isFinal() && hasToken.test(data);
    }
}
