package dev.semel.simulation;

import dev.semel.Attempt;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.DurableOperation;
import dev.semel.Inquiry;
import dev.semel.Resolution;
import dev.semel.Step;
import dev.semel.Steps;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** An application with the durable {@link Checkout}, from before or after the deploy. Its steps check their lease. */
final class DurableNode extends Application {
    /** Time for the delay of a step's end, and for its write to lose a few races. */
    private static final Duration LONGEST_UNRECORDED = Duration.ofMillis(150);

    final boolean deployed;
    final Map<String, Step.Outside<String>> steps = new TreeMap<>();
    final DurableOperation<String, String> operation;

    private final DurableSimulation run;
    private final Checkout checkout;

    /** Whether this thread runs an attempt in the background. */
    private final ThreadLocal<Boolean> inBackground = ThreadLocal.withInitial(() -> true);

    private boolean closing;

    DurableNode(DurableSimulation run, Machine machine, boolean deployed) {
        super(run, machine);
        this.run = run;
        this.checkout = run.checkout;
        this.deployed = deployed;
        checkout.policies().forEach((name, policy) -> {
            if (deployed || !Checkout.stepOf(name).equals(Checkout.ADDED)) {
                steps.put(name, Step.outside(name, checkout.stepCodec()).whenInDoubt(doubt(policy)));
            }
        });
        operation = semel.durable("checkout", checkout.inputCodec(), Codec.string())
                .steps(steps.values().toArray(Step<?>[]::new))
                .rejects(Bank.Declined.class, Bank.Declined::new)
                .harmless(Harmless.class)
                .settle(Plan.SETTLE)
                .waitFor(run.plan.longestWait())
                .maxAttempts(checkout.maxAttempts())
                .backOff(Duration.ofMillis(50), Plan.LEASE)
                .build(this::body);
    }

    /** Runs a client's request, whose first attempt is on this thread. */
    void serve(Runnable request) {
        inBackground.set(false);
        try {
            request.run();
        } finally {
            inBackground.remove();
        }
    }

    /** Closes the Semel, and then ends the process. */
    void close() {
        loop.log("closes");
        closing = true;
        semel.close();
        machine.crashed = true;
    }

    void pauseForAWhile() {
        loop.log("pauses");
        semel.pauseDurableWork();
        loop.sleep(thinkingTime());
        semel.resumeDurableWork();
    }

    private Doubt<String> doubt(Plan.Policy policy) {
        return switch (policy) {
            case HOLD -> Doubt.hold();
            case ASK -> Doubt.askAsync(this::askTheBank, Plan.SETTLE);
            case RERUN -> Doubt.rerunWithin(run.plan.window());
        };
    }

    private String body(String input, Steps each) throws Exception {
        DurableModel model = run.model(each.key());
        loop.require(input.equals(model.order().payload()), "The body is given another input than the accepted one");
        Map<String, String> receipts = new LinkedHashMap<>();
        for (String step : checkout.path(deployed)) {
            compute();
            perhapsUndo(model, checkout.meddling() / 4);
            receipts.put(step, each.run(steps.get(step), attempt -> work(model, step, receipts, attempt)));
            afterStep(model, step);
            if (Checkout.hasUndo(step)) {
                String undo = Checkout.undoOf(step);
                each.onUndo(steps.get(undo), attempt -> work(model, undo, receipts, attempt));
            }
        }
        perhapsUndo(model, checkout.meddling());
        return String.join("+", receipts.values());
    }

    /** The step's end may be waiting for the next write, but must not wait for slow code. */
    private void afterStep(DurableModel model, String step) throws Harmless {
        if (!model.hasFinished(step) && run.plan.disasters() > 0 && goesWrong(0.02)) {
            loop.reach("a node dies before a step's end is stored");
            loop.log("dies");
            run.crash(this);
            loop.runUntil(() -> false);
        }
        long since = loop.now();
        compute();
        boolean excused = loop.current().troubles() > 0 || run.network.clockHasJumped();
        if (loop.now() - since > LONGEST_UNRECORDED.toNanos() && !excused) {
            model.require(model.hasFinished(step), "A finished step stays unrecorded while the body computes");
        }
    }

    /** Brings an operator between two writes of the owner, which random times seldom do. */
    private void perhapsUndo(DurableModel model, double probability) {
        if (goesWrong(probability)) {
            run.undoNow(model);
            loop.sleep(loop.upTo(QUICK));
        }
    }

    /** The body's own code, which may be slow or fail anywhere, also between a step and the registering of its undo. */
    private void compute() throws Harmless {
        if (goesWrong(0.1)) {
            perhapsStall();
            loop.sleep(thinkingTime());
        }
        if (goesWrong(checkout.failureRate() / 8)) {
            loop.log("fails in the body");
            throw new Harmless();
        }
    }

    private String work(DurableModel model, String step, Map<String, String> earlier, Attempt attempt)
            throws Exception {
        loop.log("starts " + step + " of " + model.key);
        model.require(model.hasReceipts(earlier), "A step starts from an outcome that is not the record's");
        loop.require(!closing || !inBackground.get() || attempt.isRerun(), "A closing node starts a step");
        model.workStarts(machine, step);
        if (goesWrong(0.3)) {
            perhapsStall();
        }
        if (goesWrong(checkout.meddling())) {
            run.meddleSoon(model);
        }
        loop.sleep(thinkingTime(0.1));
        if (goesWrong(checkout.failureRate()) || !attempt.holdsLease()) {
            loop.log("gives up before its effect");
            boolean refused = Checkout.isUndo(step) && loop.chance(0.5);
            if (refused) {
                loop.reach("an undo is rejected");
            }
            throw refused ? new Bank.Declined("declined for now") : new Harmless();
        }
        String receipt = send(model.key, step, attempt);
        if (Bank.isDecline(receipt)) {
            throw new Bank.Declined(receipt);
        }
        model.workReturns(machine, step, receipt);
        return receipt;
    }

    private String send(String key, String step, Attempt attempt) throws IOException {
        CompletableFuture<String> reply = new CompletableFuture<>();
        boolean timesOut = goesWrong(checkout.failureRate());
        if (!timesOut || loop.chance(0.5)) {
            run.bank.charge(key, step, attempt.downstreamKey(), Plan.SETTLE, reply::complete);
        }
        if (timesOut) {
            loop.log("times out");
            throw new IOException("Timed out");
        }
        if (goesWrong(0.05)) {
            attempt.markInDoubt("The bank is slow");
        }
        loop.runUntil(reply::isDone);
        loop.sleep(thinkingTime(0.1));
        return reply.join();
    }

    private CompletionStage<Resolution<String>> askTheBank(Inquiry inquiry) {
        String word = run.bank.lookUp(inquiry.downstreamKey()).orElse(RecordModel.NOTHING);
        loop.log("asks about " + inquiry.key() + ": " + word);
        Resolution<String> resolution = goesWrong(0.1) ? Resolution.unknown() : resolution(word);
        CompletableFuture<Resolution<String>> answer = new CompletableFuture<>();
        loop.after(thinkingTime(), () -> answer.complete(resolution));
        return answer;
    }
}
