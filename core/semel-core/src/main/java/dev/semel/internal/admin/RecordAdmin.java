package dev.semel.internal.admin;

import dev.semel.Operation;
import dev.semel.RecordInfo;
import dev.semel.Records;
import dev.semel.Resolution;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import dev.semel.store.Page;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds, lists, resolves and changes records for an operator. Every method blocks.
 *
 * <p>A resolution or change takes the id that the operator gave, and not the id of a record that was read later. The id names the
 * attempt that the operator has checked, and the record may be at a later attempt by now.
 */
public final class RecordAdmin {
    private static final int PAGE_SIZE = 1_000;

    /** These are listed before the finished records, so that a record which ends meanwhile is not missed. */
    private static final List<State> UNFINISHED =
            List.of(State.RUNNING, State.IN_DOUBT, State.INTERRUPTED, State.QUEUED, State.PARKED);

    /** The store failed during a write, so the operator must look at the record before trying again. */
    public static final class ResolutionUnknownException extends RuntimeException {
        private ResolutionUnknownException(String what, StoreUnavailableException cause) {
            super(
                    "The " + what + " may or may not be stored: check with `semel keys show` or in the console. "
                            + cause.getMessage(),
                    cause);
        }
    }

    private final Records records;

    public RecordAdmin(Records records) {
        this.records = records;
    }

    /** Returns the record with this id, if there is one and the filter matches it. */
    public Optional<RecordInfo> find(String id, RecordFilter filter) {
        return records.find(id).filter(filter::matches);
    }

    /** Passes the matching records to {@code action}, one page at a time. A page may be empty. */
    public void forEachPage(RecordFilter filter, Consumer<List<RecordInfo>> action) {
        RecordGroup group = filter.group();
        for (State state : group == null ? UNFINISHED : group.states) {
            forEachPage(cursor -> records.list(state, cursor, PAGE_SIZE), filter, action);
        }
        if (group == null) {
            forEachPage(cursor -> records.listFinished(cursor, PAGE_SIZE), filter, action);
        }
    }

    private static void forEachPage(
            Function<@Nullable String, Page<RecordInfo>> listing,
            RecordFilter filter,
            Consumer<List<RecordInfo>> action) {
        String cursor = null;
        do {
            Page<RecordInfo> page = listing.apply(cursor);
            action.accept(page.items().stream().filter(filter::matches).toList());
            cursor = page.next();
        } while (cursor != null);
    }

    /** Frees the record's key. With {@code force}, it does not wait until the settle delay has passed. */
    public void resolveNotHappened(String id, boolean force, String source) {
        write(
                "resolution",
                force ? () -> records.forceNotHappened(id, source) : () -> records.resolveNotHappened(id, source));
    }

    /** Stores the result that retries get. The operation is the record's own, because its codec encodes the result. */
    public static <T> void resolveHappened(Operation<T> operation, String id, T result, String source) {
        write("resolution", () -> operation.resolve(id, Resolution.happened(result), source));
    }

    public void resume(String id, String source) {
        write("change", () -> records.resume(id, source));
    }

    public void undo(String id, String source) {
        write("change", () -> records.undo(id, source));
    }

    public void abandon(String id, String source) {
        write("change", () -> records.abandon(id, source));
    }

    private static void write(String what, Runnable write) {
        try {
            write.run();
        } catch (StoreUnavailableException e) {
            throw new ResolutionUnknownException(what, e);
        }
    }
}
