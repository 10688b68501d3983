package dev.semel.simulation;

import dev.semel.State;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.DurableStates;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The reference model of one key of durable work: what a write may change, when a step may start, and how it may end. */
final class DurableModel {
    /** Marks the receipt of a step that was settled with no request to the bank. */
    static final String ELSEWHERE = "-elsewhere";

    /** Marks a receipt that the bank's callback words differently from its reply. */
    static final String REWORDED = "-reworded";

    /** The store's word to a machine that it may start a step once. */
    private record Permit(Machine machine, String step) {}

    final String key;

    private final DurableSimulation run;
    private final EventLoop loop;
    private final Checkout checkout;
    private final List<Permit> permits = new ArrayList<>();

    /** Why the last write that began a step gave no permit. Its owner may still take that write back. */
    private final Map<String, String> objections = new HashMap<>();

    /** What each step returned on each machine, which alone may then complete the record from inside that step. */
    private final Map<Permit, String> returned = new HashMap<>();

    private Snapshot record;
    private CallTrace creator;
    private Machine owner;
    private Map<String, String> receipts = new HashMap<>();
    private boolean undoing;
    private boolean undoRequested;

    DurableModel(String key, DurableSimulation run) {
        this.key = key;
        this.run = run;
        this.loop = run.loop;
        this.checkout = run.checkout;
    }

    State state() {
        return Snapshot.stateOf(record, run.network.millis());
    }

    Snapshot record() {
        return record;
    }

    /** The call that made the record, or null. */
    CallTrace creator() {
        return creator;
    }

    Order order() {
        return creator.order;
    }

    boolean isUnfinished() {
        return record != null && !record.isCompleted();
    }

    boolean hasReceipts(Map<String, String> bySteps) {
        return receipts.entrySet().containsAll(bySteps.entrySet());
    }

    boolean hasFinished(String step) {
        return receipts.containsKey(step);
    }

    boolean wasUndoing() {
        return undoing;
    }

    /** Whether the owner will send the bank nothing more for the step that is in doubt. */
    boolean ownerIsOver() {
        return run.network.isCalm() || (!run.network.clockHasJumped() && (record.isStopped() || owner.crashed));
    }

    /** Whether no node will do anything more by itself: the work has ended, is parked, or waits for a person's word. */
    boolean isAtRest() {
        if (state() != State.IN_DOUBT) {
            return !isUnfinished() || state() == State.PARKED;
        }
        long opened = Math.max(
                record.stored().createdAt(), record.contents().progress().resumedAt());
        return switch (checkout.policies().get(record.step())) {
            case HOLD -> true;
            case ASK -> false;
            case RERUN ->
                record.isParked()
                        || run.network.millis() - opened >= run.plan.window().toMillis();
        };
    }

    /**
     * Whether a step has run which the body can no longer come to, so that its undo cannot be found. A step before it
     * was declined, which takes a deploy or a callback, or an undo has stopped the body short of a callback's step.
     */
    boolean hasUnreachableStep() {
        return checkout.path().stream()
                .filter(step -> hasFinished(step) || record.pendingSteps().contains(step))
                .anyMatch(step -> checkout.before(step).stream()
                        .anyMatch(earlier -> hasFinished(earlier)
                                ? !isPaid(earlier)
                                : undoing
                                        && checkout.path(checkout.deploys()).contains(earlier)
                                        && receipts.getOrDefault(step, "").contains(ELSEWHERE)));
    }

    void workStarts(Machine machine, String step) {
        require(
                permits.remove(new Permit(machine, step)),
                objections.getOrDefault(step, "A step starts without the store's word") + ": " + step);
    }

    void workReturns(Machine machine, String step, String receipt) {
        returned.put(new Permit(machine, step), receipt);
    }

    void tookEffect(String step) {
        require(record != null && !record.isCancelled(), "A key that is cancelled or unknown is carried out");
        require(
                record != null && record.pendingSteps().contains(step),
                "An effect lands that the record does not expect");
    }

    /** Checks a write that the store has taken. */
    void wrote(Actor writer, Snapshot after, Network.Arrival arrival) {
        if (after == null || after.isFreed()) {
            require(false, "Accepted work is deleted");
            return;
        }
        State from = state();
        State to = Snapshot.stateOf(after, run.network.millis());
        loop.log(key + ": " + Move.arrow(from, to) + describe(after) + " by " + writer);
        if (from != to) {
            loop.reach(Move.arrow(from, to));
        }
        if (record == null) {
            creator = (CallTrace) writer;
            owner = writer.machine;
            require(!creator.turnedAway, "A call that heard that nothing will run is accepted");
        } else if (record.isCompleted()) {
            require(false, "A record changes after its end");
        } else if (after.isCompleted()) {
            checkEnd(writer, after);
        } else {
            require(
                    !arrival.hadPayload()
                            || !Arrays.equals(
                                    after.stored().payload(), record.stored().payload()),
                    "A write sends the input again, and changes nothing in the payload");
            if (record.hasPayloadTail()) {
                loop.reach("steps in the header " + (after.hasPayloadTail() ? "stay" : "move to the payload"));
            }
            checkChange(writer, after);
        }
        record = after;
    }

    private void checkChange(Actor writer, Snapshot after) {
        require(after.isBoundLike(record) && after.input().equals(order().payload()), "The record changes its request");
        require(after.isUndoing() || !undoing, "Work that was to be undone goes forward again");
        if (after.isUndoing() && writer instanceof DurableSimulation.Operator && !undoing) {
            loop.reach("an operator undoes work that is " + state());
            undoRequested = true;
        }
        undoing = after.isUndoing();
        checkReceipts(writer, after);
        for (String step : record.pendingSteps()) {
            require(
                    after.pendingSteps().contains(step)
                            || hasFinished(step)
                            || bankReceipt(step).isEmpty(),
                    "A step that had its effect is forgotten");
        }
        if (after.ownerToken() != record.ownerToken() && after.ownerToken() != 0) {
            checkTakeover(writer.machine, after);
        } else if (!after.step().isEmpty() && !record.pendingSteps().contains(after.step())) {
            begin(writer.machine, after);
        }
        require(
                !after.isParked() || record.isParked() || after.attempts() >= checkout.maxAttempts(),
                "Work is parked while it has attempts left");
    }

    private void checkReceipts(Actor writer, Snapshot after) {
        Map<String, String> stored = after.receipts();
        require(stored.entrySet().containsAll(receipts.entrySet()), "A finished step is lost or changed");
        stored.forEach((step, receipt) -> {
            if (hasFinished(step)) {
                return;
            }
            if (receipt.contains(ELSEWHERE)) {
                run.bank.settleElsewhere(key, step, receipt);
            }
            require(
                    bankReceipt(step).equals(Optional.of(receipt.replace(REWORDED, ""))),
                    "A step's stored outcome is not the bank's");
            if (writer instanceof DurableSimulation.Webhook) {
                loop.reach(
                        record.pendingSteps().contains(step)
                                ? "a callback settles a step that is " + state()
                                : "a callback comes before its step");
            }
        });
        receipts = stored;
    }

    private void checkTakeover(Machine machine, Snapshot after) {
        require(state() != State.RUNNING, "Work is taken from an owner whose lease is live");
        require(!record.isParked(), "Parked work runs");
        require(record.attempts() < checkout.maxAttempts(), "Work runs after its last attempt");
        require(
                DurableStates.dueAt(DecodedRecord.of(record.stored(), 0)) <= run.network.millis(),
                "Work runs before its pause is over");
        if (!record.isStopped() && owner.crashed) {
            loop.reach("a node takes up a dead node's work");
        }
        owner = machine;
        String step = after.step();
        if (!step.isEmpty()) {
            require(checkout.policies().get(step) == Plan.Policy.RERUN, "A step is rerun against its policy");
            permits.add(new Permit(machine, step));
            loop.reach(Checkout.isUndo(step) ? "an undo is rerun" : "a step is rerun");
        }
    }

    private void begin(Machine machine, Snapshot after) {
        String step = after.step();
        if (after.finishedSteps() > record.finishedSteps()) {
            require(!undoing, "The write that finds a request to undo begins a step");
            loop.reach("one write ends a step and begins the next");
        }
        Optional<String> objection = objectionTo(step, after);
        objection.ifPresentOrElse(why -> objections.put(step, why), () -> {
            objections.remove(step);
            permits.add(new Permit(machine, step));
        });
        if (after.pendingSteps().size() > 1) {
            loop.reach("an added step runs ahead of a rerun");
        }
        if (step.equals(Checkout.ADDED) && checkout.after(step).stream().anyMatch(this::hasFinished)) {
            loop.reach("an added step runs after later ones");
        }
    }

    private Optional<String> objectionTo(String name, Snapshot after) {
        String step = Checkout.stepOf(name);
        boolean added = step.equals(Checkout.ADDED);
        if (hasFinished(name)) {
            return Optional.of("A finished step runs again");
        }
        // The body must get past an added step to come to the step that it is rerunning.
        if (after.pendingSteps().size() > 1 && !added) {
            return Optional.of("A step runs while another is in doubt");
        }
        if (Checkout.isUndo(name)) {
            if (!undoing || !isPaid(step)) {
                return Optional.of(undoing ? "An undo runs for a step that did not happen" : "An undo runs unasked");
            }
            return Optional.of("An undo runs before that of a later step")
                    .filter(why -> checkout.after(step).stream().anyMatch(this::awaitsUndo));
        }
        // It must also get past one to come to the undos of later steps.
        boolean inTheWay = added
                && checkout.after(step).stream()
                        .anyMatch(later ->
                                hasFinished(later) || after.pendingSteps().contains(later));
        if (undoing && !inTheWay) {
            return Optional.of("Work goes forward though it is to be undone");
        }
        return Optional.of("A step runs before an earlier one has succeeded")
                .filter(why -> checkout.before(step).stream()
                        .anyMatch(earlier ->
                                earlier.equals(Checkout.ADDED) ? wasDeclinedByTheBank(earlier) : !isPaid(earlier)));
    }

    private void checkEnd(Actor writer, Snapshot after) {
        require(!after.isCancelled(), "Accepted work is cancelled");
        for (String step : record.pendingSteps()) {
            String receipt = returned.get(new Permit(writer.machine, step));
            require(
                    receipt != null && !(writer instanceof DurableSimulation.Operator),
                    "Work ends while a step is in doubt");
            receipts.put(step, String.valueOf(receipt));
            loop.reach("one write ends the last step and the work");
        }
        if (writer instanceof DurableSimulation.Operator) {
            require(state() != State.RUNNING, "Running work is abandoned");
            loop.reach("ends abandoned");
            return;
        }
        String ending = after.finalState() == State.UNDONE ? "" : after.ending();
        boolean stored = !ending.equals(Snapshot.NOT_STORED);
        Optional<String> decline =
                receipts.values().stream().filter(Bank::isDecline).findFirst();
        require(stored || writer.foundNoRoom, "The ending is not stored");
        if (ending.isEmpty() || Bank.isDecline(ending) || (!stored && (undoing || decline.isPresent()))) {
            require(
                    ending.isEmpty() ? undoRequested : !stored || receipts.containsValue(ending),
                    "Nothing asked for this end");
            require(checkout.path().stream().noneMatch(this::awaitsUndo), "An undo is skipped");
            long undos = receipts.keySet().stream().filter(Checkout::isUndo).count();
            loop.reach(
                    (ending.isEmpty() ? "ends undone" : "ends rejected") + (undos > 1 ? " after several undos" : ""));
        } else {
            require(!undoing && decline.isEmpty(), "Work that was rejected, or was to be undone, completes");
            require(checkout.path(false).stream().allMatch(this::isPaid), "Work completes without a step");
            require(
                    !stored || ending.equals(result(false)) || ending.equals(result(true)),
                    "The result is not that of the steps");
            loop.reach("ends completed");
        }
    }

    private String result(boolean deployed) {
        return checkout.path(deployed).stream().map(receipts::get).collect(Collectors.joining("+"));
    }

    private boolean isPaid(String step) {
        return bankReceipt(step).filter(receipt -> !Bank.isDecline(receipt)).isPresent();
    }

    /** An attempt that has passed a step, or does not know it, need not notice a callback about it at once. */
    private boolean wasDeclinedByTheBank(String step) {
        return hasFinished(step) && !isPaid(step) && !receipts.get(step).contains(ELSEWHERE);
    }

    private boolean awaitsUndo(String step) {
        return Checkout.hasUndo(step) && isPaid(step) && !isPaid(Checkout.undoOf(step));
    }

    private Optional<String> bankReceipt(String step) {
        return run.bank.receipt(key, step);
    }

    private static String describe(Snapshot record) {
        return record.isCompleted()
                ? ""
                : " in " + record.pendingSteps() + " after " + record.receipts().keySet() + ", attempt "
                        + record.attempts()
                        + (record.isUndoing() ? ", undoing" : "") + (record.isParked() ? ", parked" : "")
                        + (record.isStopped()
                                ? ": " + record.contents().progress().cause()
                                : "");
    }

    void require(boolean holds, String otherwise) {
        if (!holds) {
            loop.require(false, otherwise + " (" + key + ")");
        }
    }
}
