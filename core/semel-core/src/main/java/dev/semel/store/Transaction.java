package dev.semel.store;

import java.sql.Connection;
import java.util.List;
import java.util.function.Function;

/**
 * Semel's part in one database transaction, used by one thread. A transactional call makes a {@link #claim}, works,
 * and {@linkplain #complete completes}; a database step works and {@linkplain #replace replaces}. Every method but
 * {@link #close} blocks and may throw {@link StoreException}.
 *
 * <p>Only SQL stores have this, and applications never call it. {@code StoreContract} does not cover it: its tests are
 * {@code TransactionalContract} and its neighbours in {@code semel-jdbc}.
 */
public interface Transaction extends AutoCloseable {

    /** The result of a claim. */
    sealed interface Claim {}

    /** The id had no record, and no other transaction can now give it one until this one ends. */
    record Won() implements Claim {}

    /**
     * An open transaction has claimed the id: another one, or an enclosing call in this one. It is also the answer when
     * the database cannot rule that out, or will not show this transaction a record newer than its snapshot.
     */
    record Busy() implements Claim {}

    /** The id has this record, which has not expired. */
    record Found(StoredRecord record) implements Claim {}

    /**
     * Claims ids, waiting only briefly for their holders. A joined transaction stays usable after every result.
     *
     * @param claims unfinished records with 1 to 1,000 different ids. A store may write them, so that work which
     *     commits by itself leaves a record in doubt.
     * @param undoable whether {@link #undoWork} may follow, which may cost a savepoint
     * @return the result for each id, in the same order
     */
    List<Claim> claim(List<Write> claims, boolean undoable);

    /**
     * The same as {@link #claim}, for work that has no result. The store may write the completed records at once, which
     * saves a write, and starts their retention now. It then ensures that the work cannot commit them.
     *
     * @param records the completed records, of which {@link #complete} will get those that were won
     * @param claimOf gives the unfinished record of an id, which is all that the default uses
     */
    default List<Claim> claimWithRecords(List<Write> records, Function<RecordId, Write> claimOf) {
        return claim(records.stream().map(Write::id).map(claimOf).toList(), false);
    }

    /**
     * Lets the work run before its id is claimed, in place of {@link #claim}. If the id is taken by then, {@link
     * #complete} fails, and {@link #undoWork} tells by what.
     *
     * @param claim an unfinished record, which the store writes if the work might commit by itself
     * @return whether the store agrees. If not, nothing was done. The default is false.
     */
    default boolean postponeClaim(Write claim) {
        return false;
    }

    /**
     * Returns the connection for the work. It refuses to commit, roll back or leave the transaction, and ignores close.
     * It cannot be used after the work has ended.
     */
    Connection connection();

    /**
     * Undoes all that was written since the claim of one id. The store either keeps the claim, or rolls back and makes it
     * again, which another transaction may win.
     *
     * @return the result of that claim
     * @throws StoreException of kind {@code UNKNOWN} only if the work has committed by itself
     */
    Claim undoWork();

    /** Reports the exception that the work threw and the caller will get. {@link #close} depends on it. */
    void workFailed(Throwable thrown);

    /**
     * Stores the record for each id that was won, and commits if the transaction is Semel's own. A record may be
     * unfinished: it then exists only if the transaction commits, and {@link Store#replace} can take it over.
     *
     * @param writes all completed or all unfinished. Each has a term, a payload and another stamp than the claim's.
     * @throws StoreException of kind {@code UNKNOWN} only if it may have committed
     */
    void complete(List<Write> writes);

    /** Returns whether {@link #replace} can succeed after another connection wrote the record during this transaction. */
    boolean toleratesRenewals();

    /**
     * Overwrites an unfinished record as {@link Store#replace} does and, if it did, commits a transaction of Semel's
     * own. In a joined transaction it must be the only call before {@link #close}.
     *
     * @throws StoreException of kind {@code UNKNOWN} only if it may have committed
     */
    boolean replace(long stamp, Write write);

    /**
     * Undoes the claim and the work unless they were completed, and gives a borrowed connection back. Never throws.
     *
     * <p>A joined transaction keeps what its caller wrote before. If that is impossible, the whole transaction is rolled
     * back. A connection to a server is then also closed, unless the work failed with that server's report of a rollback.
     */
    @Override
    void close();
}
