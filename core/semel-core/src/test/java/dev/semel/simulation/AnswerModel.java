package dev.semel.simulation;

import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.RefusedException.Reason;
import dev.semel.State;
import dev.semel.Status;
import dev.semel.internal.Causes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The reference model of answers: each must have been true at some moment between the call and its answer. */
final class AnswerModel {
    private record Moment(State state, Snapshot record, Order order) {}

    private final EventLoop loop;
    private final Plan plan;
    private final CallTrace call;
    private final List<Moment> moments = new ArrayList<>();

    AnswerModel(EventLoop loop, Plan plan, CallTrace call, List<RecordModel.Era> history, long now) {
        this.loop = loop;
        this.plan = plan;
        this.call = call;
        long until = now;
        for (int i = history.size() - 1; i >= 0 && until >= call.startedAt; i--) {
            RecordModel.Era era = history.get(i);
            for (long time : new long[] {Math.max(era.since(), call.startedAt), until}) {
                State state = Snapshot.stateOf(era.record(), time);
                if (state != State.ABSENT) {
                    moments.add(new Moment(state, era.record(), era.order()));
                }
            }
            until = era.since();
        }
    }

    void check(Outcome<String> outcome) {
        if (outcome instanceof Outcome.Completed<String> completed) {
            checkEnding("result", completed.value(), completed.replayed());
        } else if (outcome instanceof Outcome.Rejected<String> rejected) {
            checkEnding("rejection", rejected.rejection().getMessage(), rejected.replayed());
        } else if (outcome instanceof Outcome.Failed<String> failed) {
            hears(
                    failed.inDoubt() ? "failed in doubt" : "failed harmlessly",
                    failed.cause().getClass().getSimpleName());
            loop.require(call.ran, "A call that ran nothing has failed");
            loop.require(failed.inDoubt() || !call.unanswered, "A call whose effect may come hears that it won't");
        } else if (outcome instanceof Outcome.Refused<String> refused) {
            hears(refused.reason().name(), "");
            loop.require(!call.ran, "A call that ran its work is refused");
            loop.require(allows(refused.reason()), "Nothing gave the call cause to hear " + refused.reason());
        }
    }

    void checkCancel(Status<String> status, Throwable failure) {
        if (failure == null) {
            hears("to a cancel: " + status.state(), "");
            loop.require(
                    status.state() == State.CANCELLED
                            ? allows(Reason.KEY_CANCELLED)
                            : was(moment -> moment.state() == status.state()
                                    && moment.order().equals(call.order)),
                    "A cancel hears of a state that its key never had");
        } else if (Causes.unwrap(failure) instanceof RefusedException refused) {
            hears(refused.reason().name(), "");
            loop.require(allows(refused.reason()), "Nothing gave the cancel cause to hear " + refused.reason());
        } else {
            loop.require(false, "A cancel fails with " + failure);
        }
    }

    private void checkEnding(String kind, String ending, boolean replayed) {
        hears((replayed ? "replayed " : "fresh ") + kind, ending);
        loop.require(kind.equals("rejection") == Bank.isDecline(ending), "A result and a rejection are mixed up");
        if (replayed) {
            loop.require(!call.ran && wasCompletedWith(ending), "[6, 7] The replay is not this request's record");
        } else {
            loop.require(ending.equals(call.ending), "The call hears another ending than its work's");
            loop.require(
                    call.committed || call.lostItsRecord() || call.troubles() > 0,
                    "[6] A result is handed out before its record is committed");
        }
    }

    private boolean allows(Reason reason) {
        Order asked = call.order;
        return switch (reason) {
            case CREDENTIAL_CHANGED ->
                was(moment -> !moment.order().credential().equals(asked.credential()));
            case KEY_REUSED ->
                was(moment -> moment.order().credential().equals(asked.credential())
                        && !moment.order().payload().equals(asked.payload()));
            case IN_PROGRESS ->
                was(moment -> !moment.record().isCompleted() && moment.order().equals(asked));
            case IN_DOUBT ->
                was(moment -> moment.state() == State.IN_DOUBT && moment.order().equals(asked));
            case RESULT_UNAVAILABLE -> wasCompletedWith(Snapshot.NOT_STORED);
            case STORE_UNAVAILABLE -> call.troubles() > 0 && isInTime();
            case KEY_CANCELLED ->
                was(moment -> moment.state() == State.CANCELLED
                        && moment.order().credential().equals(asked.credential()));
            case WORK_CONTINUES, UNDONE -> false;
            case OVERLOADED -> plan.maxInFlight() < Plan.UNLIMITED || call.wasFrozen();
        };
    }

    /** Invariant 8. */
    private boolean isInTime() {
        long waited = loop.now() - call.lastRequestAt;
        return call.wasFrozen() || waited <= plan.storeTimeout().toNanos() * 2;
    }

    private boolean wasCompletedWith(String ending) {
        return was(moment -> moment.state() == State.COMPLETED
                && moment.order().equals(call.order)
                && moment.record().ending().equals(ending));
    }

    private boolean was(Predicate<Moment> fact) {
        return moments.stream().anyMatch(fact);
    }

    private void hears(String answer, String detail) {
        loop.reach("answer " + answer);
        loop.log("hears " + answer + " " + detail);
    }
}
