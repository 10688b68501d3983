package dev.semel.store;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Named leases with fencing tokens. A name is 1 to 255 bytes of UTF-8, compared as bytes. A holder is a random number
 * that the caller draws for each acquisition. A name keeps its token and its mark forever, also while it is free.
 */
public interface LeaseStore {

    /**
     * A lease, as its holder gets it.
     *
     * @param token positive, and greater than that of every earlier holder of the name
     * @param mark the highest mark that any holder has set, or 0
     */
    record Grant(long token, long mark) {}

    /**
     * A lease, as a listing shows it.
     *
     * @param held whether it has a holder whose term has not ended
     */
    record Lease(String name, long token, long mark, boolean held) {}

    /**
     * Takes the lease for {@code term} if it is free or has run out. A holder that already has it gets the same token
     * and a new term, so that a resent command is harmless.
     *
     * @return empty if another holder has it
     */
    CompletionStage<Optional<Grant>> acquire(String name, long holder, Duration term);

    /**
     * Starts a new term, and raises the mark to {@code mark} if that is higher, in one atomic operation. With the mark
     * a holder tells later holders the highest value that it may have used. A lease that ran out can be renewed until another holder
     * takes it.
     *
     * @param token the token of the holder's grant. The holder alone would not show that nobody had the lease in between,
     *     because a late copy of its acquisition can win the lease back.
     * @return false, with nothing changed, unless {@code holder} has the lease under {@code token}
     */
    CompletionStage<Boolean> renew(String name, long holder, long token, Duration term, long mark);

    /** Frees the lease if {@code holder} has it, and otherwise does nothing. */
    CompletionStage<Void> release(String name, long holder);

    /** Lists the leases in any order, possibly some twice. Paged as {@link Store#listUnfinished} is. */
    CompletionStage<Page<Lease>> list(@Nullable String cursor, int limit);

    /**
     * Raises the token and the mark to those that the lease has in another store, and never lowers either. A new name
     * is free. A holder keeps the rest of its term, but cannot renew with a token that was raised.
     *
     * @param token positive, and below 2<sup>52</sup>
     */
    CompletionStage<Void> raise(String name, long token, long mark);
}
