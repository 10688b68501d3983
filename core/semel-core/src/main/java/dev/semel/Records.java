package dev.semel;

import dev.semel.internal.Checks;
import dev.semel.internal.admin.WorkCounter;
import dev.semel.internal.doubt.ManualChange;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.DurableStates;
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
 * Lets an operator list, resolve and purge the records in a store. It covers every namespace, unless a method says
 * otherwise. Each method blocks, is safe to use while calls are running, and throws {@link StoreUnavailableException}
 * if the store fails.
 *
 * <p>To resolve a record with a result, use {@link Operation#resolve}, which has the codec.
 */
public final class Records {
    /** How many unfinished records, of any namespace, a survey looks at. */
    private static final int MAX_SURVEYED = 10_000;

    private static final int MAX_WORK_SURVEYED = 100_000;

    private final Engine engine;

    Records(Engine engine) {
        this.engine = engine;
    }

    /**
     * Returns one page of the records in a state. Records in doubt come oldest first.
     *
     * @param cursor null for the first page, then the previous page's {@link Page#next()}
     * @param limit the maximum number of records, from 1 to 1,000; a short or empty page is not always the last
     */
    public Page<RecordInfo> list(State state, @Nullable String cursor, int limit) {
        return list(state, record -> true, cursor, limit);
    }

    /** Returns one page of the records that are completed, cancelled or undone, in any order. Paged as {@link #list} is. */
    public Page<RecordInfo> listFinished(@Nullable String cursor, int limit) {
        Checks.within("size of a page", limit, 1, RecordScanner.MAX_PAGE_SIZE);
        RecordScanner.Batch page = new RecordScanner(engine).read(true, cursor, limit);
        return new Page<>(
                page.records().stream()
                        .filter(DecodedRecord::isPresent)
                        .map(RecordInfo::new)
                        .toList(),
                page.next());
    }

    Page<RecordInfo> list(State state, Predicate<DecodedRecord> wanted, @Nullable String cursor, int limit) {
        if (state == State.ABSENT) {
            throw new IllegalArgumentException("Absent records cannot be listed");
        }
        Checks.within("size of a page", limit, 1, RecordScanner.MAX_PAGE_SIZE);
        RecordScanner scanner = new RecordScanner(engine);
        RecordScanner.Batch page = switch (state) {
            case COMPLETED, CANCELLED, UNDONE -> scanner.read(true, cursor, limit);
            case PARKED -> scanner.readUnfinished(DurableStates.PARKED_RANGE, cursor, limit);
            default -> scanner.read(false, cursor, limit);
        };
        boolean pastTheState = page.records().stream().anyMatch(record -> DurableStates.comesAfter(record, state));
        return new Page<>(describe(page, state, wanted), pastTheState ? null : page.next());
    }

    /**
     * Returns the record with this {@link RecordInfo#id()}, even if it is at a later attempt by now.
     *
     * @throws IllegalArgumentException if {@code id} is not a record's id
     */
    public Optional<RecordInfo> find(String id) {
        return read(PrintedId.parse(id).record()).map(RecordInfo::new);
    }

    /**
     * Returns the record with this call's key, caller and tenant in this Semel's namespace. The payload and the
     * credential are not compared.
     */
    public Optional<RecordInfo> find(String operation, Call call) {
        return read(call.data(engine.context()).idIn(engine.namespace(), operation))
                .map(RecordInfo::new);
    }

    /**
     * Returns the records in doubt in this Semel's namespace. It reads at most the 10,000 oldest unfinished records of
     * the store, and no completed ones, so its cost is limited even in a very large store.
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
     * Counts the due, parked and undoing {@linkplain DurableOperation durable work} in this Semel's namespace. Started,
     * queued and parked records are read apart, so a backlog of one kind hides no other.
     *
     * @param limit about how many records of each of those three kinds to read, in any namespace, from 1 to 100,000.
     *     Each thousand costs one request to the store.
     */
    public WorkSurvey surveyWork(int limit) {
        Checks.within("limit of a survey", limit, 1, MAX_WORK_SURVEYED);
        return new WorkSurvey(WorkCounter.count(engine, limit));
    }

    /**
     * Manually resolves a record in doubt as "it did not happen", so that a retry runs the work, or the step, again.
     *
     * @param source who or what decided, for the log
     * @throws NotInDoubtException if the attempt that {@code id} names is not in doubt
     * @throws TooEarlyException if the request may still take effect; see {@link RecordInfo#settlesAt()}
     */
    public void resolveNotHappened(String id, String source) {
        new ManualChange(engine, id, source).resolveNotHappened(false);
    }

    /**
     * Works like {@link #resolveNotHappened}, without waiting for the settle delay. If the request is still in flight,
     * it and its retry may both take effect.
     */
    public void forceNotHappened(String id, String source) {
        new ManualChange(engine, id, source).resolveNotHappened(true);
    }

    /**
     * Gives up on an {@linkplain State#INTERRUPTED interrupted} call that no retry will finish, or on durable work that
     * is queued or parked. Its finished steps are not undone, and its other steps never run. The record is completed,
     * and retries get {@link ResultUnavailableException} until it expires.
     *
     * @param source who or what decided, for the log
     * @throws IllegalStateException if the attempt that {@code id} names is not interrupted, queued or parked
     */
    public void abandon(String id, String source) {
        new ManualChange(engine, id, source).abandon();
    }

    /**
     * Makes durable work that is parked, or pausing after a failure, due now, with all its attempts again.
     *
     * @param source who or what decided, for the log
     * @throws IllegalStateException if the attempt that {@code id} names is not parked or queued
     */
    public void resume(String id, String source) {
        new ManualChange(engine, id, source).resume();
    }

    /**
     * Asks for unfinished durable work to be undone. This only sets a flag: a node that defines the operation runs no new
     * step, and runs the undos of the finished ones. A step that is in doubt must be settled first. The record ends as {@link
     * State#UNDONE}, or with its rejection if it had one.
     *
     * @param source who or what decided, for the log
     * @throws IllegalStateException if the attempt that {@code id} names is not unfinished durable work
     */
    public void undo(String id, String source) {
        new ManualChange(engine, id, source).undo();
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
        return engine.store().readPresent(id);
    }

    private static List<RecordInfo> describe(RecordScanner.Batch page, State state, Predicate<DecodedRecord> wanted) {
        return page.records().stream()
                .filter(record -> record.state() == state && wanted.test(record))
                .map(RecordInfo::new)
                .toList();
    }
}
