package dev.semel.internal.transaction;

import dev.semel.BatchWork;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.internal.Checks;
import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.CallData;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.call.RecordInsert;
import dev.semel.internal.codec.NoResult;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.runtime.Errors;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.Transaction;
import dev.semel.store.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Many transactional calls with one claim, one run of the work and one commit. */
public final class TransactionalBatch<I, T extends @Nullable Object> {
    public static final int MAX_SIZE = 1_000;
    private static final int MAX_RESULT_BYTES = 64 << 20;

    private record Member<I>(int index, I item, BoundCall call) {
        RecordId id() {
            return call.id();
        }

        Request request() {
            return call.request();
        }
    }

    private final TransactionalCall<T> calls;
    private final OperationDefinition<T> operation;
    private final List<Member<I>> members = new ArrayList<>();
    private final Map<RecordId, Transaction.Claim> claims = new HashMap<>();
    private final Map<RecordId, Write> emptyCompletions = new HashMap<>();
    private final Map<Integer, Outcome<T>> ran = new HashMap<>();

    public TransactionalBatch(TransactionalCall<T> calls, List<I> items, Function<? super I, CallData> callOf) {
        Checks.within("size of a batch", items.size(), 0, MAX_SIZE);
        this.calls = calls;
        this.operation = calls.operation();
        for (I item : items) {
            members.add(new Member<>(members.size(), item, BoundCall.of(operation, callOf.apply(item))));
        }
    }

    public <X extends Exception> List<Outcome<T>> run(BatchWork<I, T, X> work) throws X {
        if (members.isEmpty()) {
            return List.of();
        }
        try (Transaction transaction = calls.open()) {
            List<Member<I>> fresh = claim(transaction);
            if (!fresh.isEmpty()) {
                complete(transaction, fresh, work(transaction, fresh, work));
            }
        }
        List<Outcome<T>> outcomes = members.stream().map(this::outcomeOf).toList();
        outcomes.forEach(calls::announce);
        return outcomes;
    }

    /**
     * The same as {@link #run}, for items that must not overtake one another: if any is refused, none is run.
     *
     * @return the refusals, by the item's index
     */
    public <X extends Exception> SortedMap<Integer, RefusedException> runUnlessRefused(BatchWork<I, T, X> work)
            throws X {
        SortedMap<Integer, RefusedException> refusals = new TreeMap<>();
        try (Transaction transaction = calls.open()) {
            List<Member<I>> fresh = claim(transaction);
            Map<RecordId, Member<I>> winners = new HashMap<>();
            fresh.forEach(member -> winners.put(member.id(), member));
            for (Member<I> member : members) {
                // A copy that differs from the winner is "in progress" until the winner has committed.
                Member<I> winner = winners.get(member.id());
                boolean agreesWithWinner = winner != null && winner.request().matches(member.request());
                if (!agreesWithWinner && outcomeOf(member) instanceof Outcome.Refused<T> refused) {
                    refusals.put(member.index(), refused.exception());
                    calls.announce(refused);
                }
            }
            if (!refusals.isEmpty()) {
                return refusals;
            }
            if (!fresh.isEmpty()) {
                complete(transaction, fresh, work(transaction, fresh, work));
            }
        }
        members.forEach(member -> calls.announce(outcomeOf(member)));
        return refusals;
    }

    private <X extends Exception> List<T> work(Transaction transaction, List<Member<I>> fresh, BatchWork<I, T, X> work)
            throws X {
        try {
            return work.run(
                    transaction.connection(), fresh.stream().map(Member::item).toList());
        } catch (Throwable thrown) {
            transaction.workFailed(thrown);
            throw thrown;
        }
    }

    /** Claims each id once, and returns the first member of each that was won. */
    private List<Member<I>> claim(Transaction transaction) {
        Map<RecordId, Member<I>> firsts = new LinkedHashMap<>();
        members.forEach(member -> firsts.putIfAbsent(member.id(), member));
        List<Member<I>> wanted = List.copyOf(firsts.values());
        Function<RecordId, Write> claimOf =
                id -> calls.claimOf(Objects.requireNonNull(firsts.get(id)).call());
        try {
            List<Transaction.Claim> answers = hasNoResults()
                    ? transaction.claimWithRecords(
                            wanted.stream().map(this::emptyCompletionOf).toList(), claimOf)
                    : transaction.claim(firsts.keySet().stream().map(claimOf).toList(), false);
            for (int i = 0; i < wanted.size(); i++) {
                claims.put(wanted.get(i).id(), answers.get(i));
            }
        } catch (StoreException e) {
            throw Errors.storeUnavailable(e);
        }
        return wanted.stream()
                .filter(member -> claims.get(member.id()) instanceof Transaction.Won)
                .toList();
    }

    private void complete(Transaction transaction, List<Member<I>> fresh, List<T> returned) {
        List<T> results = onePerItem(returned, fresh.size());
        List<Write> writes = new ArrayList<>();
        int room = MAX_RESULT_BYTES;
        for (int i = 0; i < fresh.size(); i++) {
            Member<I> member = fresh.get(i);
            Outcome<T> outcome = new Outcome.Completed<>(results.get(i), false);
            Write write =
                    hasNoResults() ? emptyCompletionOf(member) : completionOf(member, encode(outcome, member, room));
            room -= write.payloadLength();
            writes.add(write);
            ran.put(member.index(), outcome);
            // A later member with this id finds the record as any retry would.
            claims.put(member.id(), new Transaction.Found(RecordInsert.asStored(write)));
        }
        try {
            transaction.complete(writes);
        } catch (StoreException e) {
            String first = fresh.get(0).call().subject();
            throw Errors.commitFailed(first + ", with the rest of its batch,", e);
        }
    }

    private Write completionOf(Member<I> member, byte[] payload) {
        return StateMachine.commit(member.request(), payload).toWrite(member.id());
    }

    /** Without results, nothing in a record depends on the work. */
    @SuppressWarnings("NullAway") // The result type of an operation without results allows null.
    private Write emptyCompletionOf(Member<I> member) {
        return emptyCompletions.computeIfAbsent(
                member.id(),
                id -> completionOf(member, encode(new Outcome.Completed<>(null, false), member, MAX_RESULT_BYTES)));
    }

    private boolean hasNoResults() {
        return operation.codec().codec() == NoResult.CODEC;
    }

    @SuppressWarnings("NullAway") // The result type of an operation without results allows null.
    private List<T> onePerItem(List<T> results, int items) {
        if (results.isEmpty() && hasNoResults()) {
            return Collections.nCopies(items, null);
        }
        if (results.size() != items) {
            throw new IllegalStateException(
                    "The work returned " + results.size() + " results for " + items + " items, and was rolled back");
        }
        return new ArrayList<>(results);
    }

    private byte[] encode(Outcome<T> outcome, Member<I> member, int room) {
        try {
            byte[] encoded = operation.codec().encode(outcome);
            if (encoded.length > room) {
                throw new OutcomeCodec.UnstorableException(
                        "the results of a batch may take 64 MiB in all. Use smaller batches", null);
            }
            return encoded;
        } catch (OutcomeCodec.UnstorableException e) {
            throw Errors.rolledBack(member.call().subject() + ", with the rest of its batch,", e);
        }
    }

    private Outcome<T> outcomeOf(Member<I> member) {
        Outcome<T> own = ran.get(member.index());
        return own != null ? own : calls.answer(Objects.requireNonNull(claims.get(member.id())), member.call());
    }
}
