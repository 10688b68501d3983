package dev.semel;

import dev.semel.internal.Checks;
import dev.semel.internal.doubt.ManualChange;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.RecordScanner;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The records in a store, for the people who run it. It sees every namespace, except where a method says so. Each method blocks, is safe while calls
 * are being served, and throws {@link StoreUnavailableException} if the store fails.
 *
 * <p>To resolve a record with a result, which takes a codec, use {@link Operation#resolve}.
 */
public final class Records {
    /** How many unfinished records, of any namespace, a survey looks at. */
    private static final int MAX_SURVEYED = 10_000;

    private final Engine engine;

    Records(Engine engine) {
        this.engine = engine;
    }

    /**
     * One page of the records in a state. Those in doubt come oldest first.
     *
     * @param cursor null for the first page, then the last page's {@link Page#next()}
     * @param limit the most records wanted, 1 to 1,000; a page may be short, or empty, without being the last
     */
    public Page<RecordInfo> list(State state, @Nullable String cursor, int limit) {
        return list(state, record -> true, cursor, limit);
    }

    Page<RecordInfo> list(State state, Predicate<DecodedRecord> wanted, @Nullable String cursor, int limit) {
        if (state == State.ABSENT) {
            throw new IllegalArgumentException("Absent records cannot be listed");
        }
        Checks.within("size of a page", limit, 1, RecordScanner.MAX_PAGE_SIZE);
        RecordScanner.Batch page = new RecordScanner(engine).read(state == State.COMPLETED, cursor, limit);
        return new Page<>(describe(page, state, wanted), page.next());
    }

    /**
     * The record with this {@link RecordInfo#id()}, whichever attempt it is at now.
     *
     * @throws IllegalArgumentException if {@code id} is not a record's id
     */
    public Optional<RecordInfo> find(String id) {
        return read(PrintedId.parse(id).record()).map(RecordInfo::new);
    }

    /** The record of this call's key, caller and tenant in this Semel's namespace, whatever its payload and credential. */
    public Optional<RecordInfo> find(String operation, Call call) {
        return read(call.data(engine.context()).idIn(engine.namespace(), operation))
                .map(RecordInfo::new);
    }

    /**
     * What is in doubt in this Semel's namespace. It looks at no more than the store's 10,000
     * oldest unfinished records, and at no completed one, so its cost is bounded however full the store is.
     */
    public Survey survey() {
        List<RecordInfo> inDoubt = new ArrayList<>();
        boolean allReadable = true;
        String cursor = null;
        for (int read = 0; read < MAX_SURVEYED; read += RecordScanner.MAX_PAGE_SIZE) {
            RecordScanner.Batch page = new RecordScanner(engine).read(false, cursor, RecordScanner.MAX_PAGE_SIZE);
            inDoubt.addAll(describe(
                    page, State.IN_DOUBT, record -> record.request().namespace().equals(engine.namespace())));
            allReadable &= page.allReadable();
            if (!page.mayHaveMoreOverdue()) {
                return new Survey(inDoubt, allReadable);
            }
            cursor = page.next();
        }
        return new Survey(inDoubt, false);
    }

    /**
     * Settles a doubt as "it did not happen", so that a retry runs the work, or the step, afresh.
     *
     * @param source who or what decided, for the log
     * @throws NotInDoubtException if the attempt that {@code id} names is not in doubt
     * @throws TooEarlyException if the request may still take effect; see {@link RecordInfo#settlesAt()}
     */
    public void resolveNotHappened(String id, String source) {
        new ManualChange(engine, id, source).resolveNotHappened(false);
    }

    /**
     * The same as {@link #resolveNotHappened}, without waiting for the settle delay. If the request is still on its way,
     * it and its retry may both take effect.
     */
    public void forceNotHappened(String id, String source) {
        new ManualChange(engine, id, source).resolveNotHappened(true);
    }

    /**
     * Gives up on an {@linkplain State#INTERRUPTED interrupted} call that no retry will finish. Its finished steps are
     * not undone and the others never run: retries get {@link ResultUnavailableException} until the record expires.
     *
     * @param source who or what decided, for the log
     * @throws IllegalStateException if the attempt that {@code id} names is not interrupted
     */
    public void abandon(String id, String source) {
        new ManualChange(engine, id, source).abandon();
    }

    /**
     * Deletes the expired records, in small batches. Every {@link Semel} does this in the background.
     *
     * @return how many it deleted
     */
    public long purge() {
        return new RecordScanner(engine).purge();
    }

    Optional<DecodedRecord> read(RecordId id) {
        return engine.store().await(engine.store().read(id)).filter(DecodedRecord::isPresent);
    }

    private static List<RecordInfo> describe(RecordScanner.Batch page, State state, Predicate<DecodedRecord> wanted) {
        return page.records().stream()
                .filter(record -> record.state() == state && wanted.test(record))
                .map(RecordInfo::new)
                .toList();
    }
}
