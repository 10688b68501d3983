package dev.semel.internal.doubt;

import dev.semel.Outcome;
import dev.semel.Resolution;
import dev.semel.internal.Causes;
import dev.semel.internal.Text;
import dev.semel.internal.call.Effect;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.lease.ClaimAttempt;
import dev.semel.internal.lease.HolderRole;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Tokens;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.Scheduler;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks a resolver about one attempt, and stores its answer. It first marks the record with its token, which keeps other
 * nodes from asking. Any write by an owner removes that mark, so an answer changes nothing if it comes after the attempt
 * has moved on or a newer one has begun.
 *
 * @param found the record, with its payload, as it was read before the resolver was asked
 */
public record ResolverCall<R extends @Nullable Object>(
        OperationDefinition<?> operation, Effect<R> effect, DecodedRecord found, String source) {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    /** Returns an executor that gives each resolver a thread of its own, and interrupts one that hangs. */
    public static Executor ownThreads(Scheduler scheduler) {
        return task -> {
            FutureTask<?> running = new FutureTask<>(task, null);
            scheduler.background().execute(running);
            scheduler.after(TIMEOUT, () -> running.cancel(true));
        };
    }

    /** Asks on {@code executor}. The stage says whether the answer was stored, and fails if the store does. */
    public CompletableFuture<Boolean> start(Executor executor) {
        HolderRole role = HolderRole.resolver(Tokens.next(), this::storeTime, operation.lease());
        return new ClaimAttempt(
                        operation.engine(),
                        found.id(),
                        role,
                        (Change.Put) role.renewal().apply(found.data()),
                        stillUnknown())
                .replace(found)
                .thenCompose(result -> result instanceof ClaimAttempt.Won won
                        ? ask(executor).thenCompose(answer -> store(answer, won.holder(), executor))
                        : CompletableFuture.completedFuture(false));
    }

    private CompletableFuture<Resolution<R>> ask(Executor executor) {
        CompletableFuture<Resolution<R>> answer =
                CompletableFuture.supplyAsync(this::callResolver, executor).thenCompose(started -> started);
        Future<?> timer = operation
                .engine()
                .scheduler()
                .after(TIMEOUT, () -> answer.completeExceptionally(new TimeoutException()));
        return answer.whenComplete((resolution, failure) -> timer.cancel(false))
                .thenApply(this::checked)
                .exceptionally(failure -> {
                    Events.LOG.warn(
                            "The resolver of operation {} failed, so record {} stays in doubt",
                            Text.quote(operation.name()),
                            found.printedId(),
                            Causes.unwrap(failure));
                    return Resolution.unknown();
                });
    }

    /** Past the limit on an operation's resolver threads, the answer is "unknown". */
    private CompletableFuture<Resolution<R>> callResolver() {
        Semaphore threads = operation.engine().resolvers().of(operation.name());
        if (!threads.tryAcquire()) {
            return CompletableFuture.completedFuture(Resolution.unknown());
        }
        try {
            return Stages.start(() -> operation
                    .engine()
                    .callAs(found.request().tenant(), () -> effect.resolver().ask(found)));
        } finally {
            threads.release();
        }
    }

    private Resolution<R> checked(Resolution<R> answer) {
        Objects.requireNonNull(answer, "The resolver answered null; it should answer Resolution.unknown()");
        if (answer.outcome().orElse(null) instanceof Outcome.Rejected<R> rejected
                && !effect.codec().isRejection(rejected.rejection())) {
            throw new IllegalArgumentException(OutcomeCodec.undeclared(rejected.rejection()));
        }
        return answer;
    }

    /** Only encoding a result needs the executor. The other answers avoid it, since a hung resolver may still occupy it. */
    private CompletableFuture<Boolean> store(Resolution<R> answer, LeaseHolder holder, Executor executor) {
        Duration settle = operation.leasing().settleOf(effect);
        if (answer.kind() == Resolution.Kind.UNKNOWN) {
            return operation.store().send(() -> holder.end(List.of(stillUnknown())));
        }
        if (Settlement.timeUntilValid(answer, found, settle).isPresent()) {
            return operation.store().send(() -> holder.end(List.of(StateMachine.askAgainOnceSettled(found, settle))));
        }
        Supplier<Settlement> settlement =
                () -> Settlement.of(answer, outcome -> effect.codec().choices(outcome, operation.subject(found.id())));
        return answer.outcome().isEmpty()
                ? write(settlement.get(), holder)
                : CompletableFuture.supplyAsync(settlement, executor).thenCompose(encoded -> write(encoded, holder));
    }

    private CompletableFuture<Boolean> write(Settlement settlement, LeaseHolder holder) {
        // The write may wait out an outage. Only it may keep the result in memory, because it counts against a budget.
        Runnable report = settlement.report(operation.events(), found, source);
        CompletableFuture<Boolean> written = holder.end(settlement.choices())
                .thenApplyAsync(
                        stored -> {
                            if (stored) {
                                report.run();
                            }
                            return stored;
                        },
                        operation.engine().scheduler().background());
        return operation.store().send(() -> written);
    }

    private Transition stillUnknown() {
        return StateMachine.stillUnknown(found, this::storeTime);
    }

    private long storeTime() {
        return found.storeTimeAt(operation.engine().scheduler().nanoTime());
    }
}
