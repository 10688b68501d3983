package dev.semel.internal.doubt;

import dev.semel.Inquiry;
import dev.semel.Outcome;
import dev.semel.RecordInfo;
import dev.semel.Resolution;
import dev.semel.internal.Text;
import dev.semel.internal.Threads;
import dev.semel.internal.call.Effect;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.lease.ClaimAttempt;
import dev.semel.internal.lease.HolderRole;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Tokens;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.Stages;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One question to a resolver about one attempt. The asker first marks the record as its own to ask about, which keeps
 * other nodes from asking. Any write by an owner wipes that mark, so an answer that comes after the attempt has moved
 * on, or after a newer one began, changes nothing.
 *
 * @param found the record, with its payload, as read before the question was put
 */
public record ResolverCall<R extends @Nullable Object>(
        OperationDefinition<?> operation, Effect<R> effect, DecodedRecord found, String source) {
    private static final Duration LONGEST_ANSWER = Duration.ofMinutes(1);

    /** Runs a resolver on a thread of its own, and interrupts it if it hangs. */
    public static void runInBackground(Runnable task) {
        FutureTask<?> running = new FutureTask<>(task, null);
        Threads.BACKGROUND.execute(running);
        Threads.after(LONGEST_ANSWER, () -> running.cancel(true));
    }

    /** Asks on {@code executor}, and stores the answer. Completes with whether it was stored; fails if the store does. */
    public CompletableFuture<Boolean> put(Executor executor) {
        long asker = Tokens.next();
        Duration term = operation.lease();
        return new ClaimAttempt(
                        operation.node(),
                        found.id(),
                        HolderRole.asker(asker, found, term),
                        StateMachine.ask(found, found.contents(), asker, term),
                        StateMachine.stillUnknown(found))
                .replace(found)
                .thenCompose(result -> result instanceof ClaimAttempt.Won won
                        ? ask(executor).thenCompose(answer -> store(answer, won.hold(), executor))
                        : CompletableFuture.completedFuture(false));
    }

    private CompletableFuture<Resolution<R>> ask(Executor executor) {
        RecordInfo record = new RecordInfo(found);
        Inquiry inquiry = Inquiry.about(record);
        CompletableFuture<Resolution<R>> answer = CompletableFuture.supplyAsync(() -> callResolver(inquiry), executor)
                .thenCompose(started -> started);
        Future<?> timer = Threads.after(LONGEST_ANSWER, () -> answer.completeExceptionally(new TimeoutException()));
        return answer.whenComplete((resolution, failure) -> timer.cancel(false))
                .thenApply(this::checked)
                .exceptionally(failure -> {
                    Events.LOG.warn(
                            "The resolver of operation {} failed, so record {} stays in doubt",
                            Text.quote(operation.name()),
                            record.id(),
                            Stages.causeOf(failure));
                    return Resolution.unknown();
                });
    }

    /** A resolver that hangs holds its thread, so only so many of one operation's may run. The rest settle nothing. */
    private CompletableFuture<Resolution<R>> callResolver(Inquiry inquiry) {
        Semaphore threads = operation.semel().resolverThreads(operation.name());
        if (!threads.tryAcquire()) {
            return CompletableFuture.completedFuture(Resolution.unknown());
        }
        try {
            return Stages.start(() -> operation
                    .semel()
                    .callAs(inquiry.tenant(), () -> effect.doubt().resolver().ask(inquiry)));
        } finally {
            threads.release();
        }
    }

    private Resolution<R> checked(Resolution<R> answer) {
        Objects.requireNonNull(answer, "The resolver answered null; it should answer Resolution.unknown()");
        if (answer.ending() instanceof Outcome.Rejected<R> rejected
                && !effect.results().isRejection(rejected.rejection())) {
            throw new IllegalArgumentException(
                    rejected.rejection().getClass().getName() + " is not declared with rejects(...) on the operation");
        }
        return answer;
    }

    /** A resolver that has hung still has the executor, so a turn that settled nothing ends without it. */
    private CompletableFuture<Boolean> store(Resolution<R> answer, LeaseHolder hold, Executor executor) {
        Duration settle = operation.settleOf(effect);
        Outcome<R> ending = answer.ending();
        if (!answer.isKnown()) {
            return end(hold.end(List.of(StateMachine.stillUnknown(found))));
        }
        if (ending == null) {
            return StateMachine.hasSettled(found, settle)
                    ? settle(answer, hold, List.of(StateMachine.didNotHappen()))
                    : end(hold.end(List.of(StateMachine.askAgainOnceSettled(found, settle))));
        }
        String subject = operation.subject(new RecordInfo(found).key());
        return CompletableFuture.supplyAsync(
                        () -> effect.results().choices(ending, subject).stream()
                                .map(StateMachine::happened)
                                .toList(),
                        executor)
                .thenCompose(choices -> settle(answer, hold, choices));
    }

    private CompletableFuture<Boolean> settle(Resolution<R> answer, LeaseHolder hold, List<Transition> choices) {
        // The write may wait out an outage, and only it may keep the result, since it counts against a budget.
        Resolution<R> kind = answer.withoutEnding();
        return end(hold.end(choices)
                .thenApplyAsync(
                        stored -> {
                            if (stored) {
                                operation.events().resolved(new RecordInfo(found), kind, source);
                            }
                            return stored;
                        },
                        Threads.BACKGROUND));
    }

    private CompletableFuture<Boolean> end(CompletableFuture<Boolean> write) {
        return Stages.within(operation.node().timeout(), () -> write);
    }
}
