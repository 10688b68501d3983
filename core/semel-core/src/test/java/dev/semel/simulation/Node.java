package dev.semel.simulation;

import dev.semel.Attempt;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.Inquiry;
import dev.semel.LeasedOperationBuilder;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.Resolution;
import dev.semel.Status;
import dev.semel.Step;
import dev.semel.SteppedOperation;
import dev.semel.Steps;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;

/** An application with a plain and a stepped operation, whose work and resolver deal with the bank. */
final class Node extends Application {
    private final LeasedSimulation run;
    private final List<Step.Outside<String>> steps;
    private final Operation<String> plain;
    private final SteppedOperation<String> stepped;

    Node(LeasedSimulation run, Machine machine) {
        super(run, machine);
        this.run = run;
        Doubt<String> doubt = switch (run.plan.policy()) {
            case HOLD -> Doubt.hold();
            case ASK -> Doubt.askAsync(this::askTheBank, Plan.SETTLE);
            case RERUN -> Doubt.rerunWithin(run.plan.window());
        };
        steps = List.of(
                Step.outside("first", Codec.string()).whenInDoubt(doubt),
                Step.outside("second", Codec.string()).whenInDoubt(doubt));
        plain = define(semel.operation("plain", Codec.string()))
                .whenInDoubt(doubt)
                .build();
        stepped = define(semel.stepped("stepped", Codec.string()))
                .steps(steps.get(0), steps.get(1))
                .build();
    }

    /** Makes the call in one of the ways that the API offers. */
    CompletionStage<Outcome<String>> call(CallTrace call) {
        if (run.plan.stepped() || loop.chance(0.3)) {
            return CompletableFuture.completedFuture(
                    run.plan.stepped()
                            ? stepped.tryRun(call.order.call(), each -> runSteps(call, each))
                            : plain.tryRun(call.order.call(), attempt -> await(call, work(call, "", attempt))));
        }
        return loop.chance(0.5)
                ? plain.runAsync(call.order.call(), attempt -> work(call, "", attempt))
                : plain.runAsync(call.order.call(), attempt -> work(call, "", attempt), Operation.inline());
    }

    CompletionStage<Status<String>> cancel(Order order) {
        if (!run.plan.stepped() && loop.chance(0.5)) {
            return plain.cancelAsync(order.call(), Operation.inline());
        }
        try {
            return CompletableFuture.completedFuture(
                    run.plan.stepped() ? stepped.cancel(order.call()) : plain.cancel(order.call()));
        } catch (RefusedException refused) {
            return CompletableFuture.failedFuture(refused);
        }
    }

    /** Acts on a person's word about the attempt in this record. */
    void settle(Snapshot record, String word) {
        if (word.equals(RecordModel.GIVE_UP)) {
            semel.records().abandon(record.printedId(), "a person");
        } else if (word.equals(RecordModel.NOTHING) && (run.network.isCalm() || loop.chance(0.5))) {
            semel.records().forceNotHappened(record.printedId(), "a person");
        } else if (run.plan.stepped()) {
            Step.Outside<String> step = steps.get(record.finishedSteps());
            stepped.resolve(record.printedId(), step, resolution(word), "a person");
        } else {
            plain.resolve(record.printedId(), resolution(word), "a person");
        }
    }

    private <B extends LeasedOperationBuilder<String, B>> B define(B builder) {
        return builder.retention(run.plan.retention())
                .waitFor(run.plan.longestWait())
                .rejects(Bank.Declined.class, Bank.Declined::new)
                .settle(Plan.SETTLE)
                .harmless(Harmless.class);
    }

    private String runSteps(CallTrace call, Steps each) throws Exception {
        call.ran = true;
        List<String> receipts = new ArrayList<>();
        try {
            for (Step.Outside<String> step : steps) {
                loop.sleep(thinkingTime());
                String receipt = runStep(call, each, step);
                loop.require(
                        run.bank.issued(call.claimed.downstreamKey(step.name()), receipt),
                        "A step gives a receipt that the bank did not issue for it");
                receipts.add(receipt);
            }
        } catch (Bank.Declined declined) {
            call.ending = declined.getMessage();
            throw declined;
        }
        call.ending = String.join("+", receipts);
        return call.ending;
    }

    private String runStep(CallTrace call, Steps each, Step.Outside<String> step) throws Exception {
        boolean[] rerun = {false};
        try {
            return each.run(step, attempt -> {
                rerun[0] = attempt.isRerun();
                return await(call, work(call, step.name(), attempt));
            });
        } catch (Harmless failure) {
            if (rerun[0] || loop.chance(0.5)) {
                throw failure;
            }
            return runStep(call, each, step);
        }
    }

    /** The work of the plain operation, or of a step. */
    private CompletableFuture<String> work(CallTrace call, String step, Attempt attempt) {
        CompletableFuture<String> receipt = new CompletableFuture<>();
        RecordModel model = run.model(call.order.key());
        loop.log("starts its work " + step);
        call.ran = true;
        model.workStarts(call, step, attempt.isRerun());
        perhapsStall();
        loop.after(thinkingTime(), () -> {
            if (goesWrong(0.2)
                    || (run.plan.careful()
                            ? !attempt.holdsLease()
                            : leeway(call).isNegative())) {
                loop.log("gives up before its effect");
                model.workDidNothing(call);
                receipt.completeExceptionally(saysNothingHappened(attempt));
            } else {
                charge(call, step, attempt, receipt);
            }
        });
        return receipt;
    }

    /**
     * How long an effect may yet take to land. With a resolver, the guarantee ends a lease and a settle delay after the
     * store last heard from the owner. Careless work cannot know when that is, so the simulation keeps it within that.
     */
    private Duration leeway(CallTrace call) {
        if (run.plan.careful() || run.plan.policy() != Plan.Policy.ASK) {
            return Plan.SETTLE;
        }
        return Plan.LEASE.plus(Plan.SETTLE).minus(QUICK).minusMillis(run.network.millis() - call.heardAt);
    }

    private Exception saysNothingHappened(Attempt attempt) {
        if (loop.chance(0.7)) {
            return new Harmless();
        }
        attempt.nothingHappened();
        return new IOException("The bank refused the connection");
    }

    private void charge(CallTrace call, String step, Attempt attempt, CompletableFuture<String> receipt) {
        boolean timesOut = goesWrong(0.35);
        call.unanswered = true;
        if (timesOut) {
            loop.after(loop.upTo(QUICK), () -> receipt.completeExceptionally(new IOException("Timed out")));
        } else if (goesWrong(0.1)) {
            attempt.markInDoubt("The bank is slow");
        }
        if (timesOut && loop.chance(0.5)) {
            return;
        }
        if (run.plan.policy() == Plan.Policy.ASK && run.network.millis() > call.heardAt + Plan.LEASE.toMillis()) {
            loop.reach("careless work acts after its lease");
        }
        run.bank.charge(call.order.key(), step, attempt.downstreamKey(), leeway(call), issued -> {
            if (!timesOut) {
                loop.after(thinkingTime(), call, () -> hear(call, issued, receipt));
            }
        });
    }

    private void hear(CallTrace call, String issued, CompletableFuture<String> receipt) {
        call.unanswered = false;
        call.ending = run.plan.stepped() ? null : issued;
        if (Bank.isDecline(issued)) {
            receipt.completeExceptionally(new Bank.Declined(issued));
        } else {
            receipt.complete(issued);
        }
    }

    private CompletionStage<Resolution<String>> askTheBank(Inquiry inquiry) {
        RecordModel model = run.model(inquiry.key());
        String word = run.bank.lookUp(inquiry.downstreamKey()).orElse(RecordModel.NOTHING);
        loop.log("asks about " + inquiry.key() + ": " + word);
        CompletableFuture<Resolution<String>> answer = new CompletableFuture<>();
        if (goesWrong(0.02)) {
            loop.reach("resolver hangs");
        } else if (goesWrong(0.1)) {
            answer.complete(Resolution.unknown());
        } else if (goesWrong(0.1)) {
            answer.completeExceptionally(new IOException("The bank is down"));
        } else {
            if (!word.equals(RecordModel.NOTHING) || model.hasSettled()) {
                model.told(loop.current(), model.lastWrite(), word);
            }
            loop.after(thinkingTime(), () -> answer.complete(resolution(word)));
        }
        return answer;
    }

    private String await(CallTrace call, CompletableFuture<String> receipt) throws Exception {
        call.atWork = true;
        loop.runUntil(receipt::isDone);
        call.atWork = false;
        if (call.superseded && run.model(call.order.key()).ownerIsAtWork()) {
            loop.reach("an owner wakes while its successor works");
        }
        try {
            return receipt.get();
        } catch (ExecutionException e) {
            throw (Exception) e.getCause();
        }
    }
}
