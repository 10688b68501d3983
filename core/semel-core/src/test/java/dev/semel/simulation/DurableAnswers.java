package dev.semel.simulation;

import dev.semel.Outcome;
import dev.semel.RefusedException.Reason;
import dev.semel.State;
import dev.semel.Status;

/** What a caller of durable work may hear. A record's request and its end never change, so each answer must still be true. */
record DurableAnswers(DurableSimulation run, DurableModel model, CallTrace call) {
    void check(Outcome<String> outcome) {
        if (outcome instanceof Outcome.Completed<String> completed) {
            checkEnding("result", completed.value());
        } else if (outcome instanceof Outcome.Rejected<String> rejected) {
            checkEnding("rejection", rejected.rejection().getMessage());
        } else if (outcome instanceof Outcome.Refused<String> refused) {
            checkRefusal(refused.reason());
        } else {
            model.require(false, "A caller of durable work hears that it failed");
        }
    }

    /** Checks the answer to a submit or a cancel. */
    void check(String request, Status<String> status) {
        State state = status.state();
        boolean ended = state == State.COMPLETED || state == State.UNDONE || state == State.CANCELLED;
        hears("to a " + request + ": " + (ended ? state : "accepted"));
        if (state == State.CANCELLED) {
            model.require(allows(Reason.KEY_CANCELLED), "A key that is not cancelled is said to be");
        } else {
            model.require(state != State.ABSENT && isAccepted(), "Work that is not stored is said to be");
            model.require(!ended || model.state() == state, "Work that goes on is said to have ended");
        }
    }

    void checkRefusal(Reason reason) {
        hears(reason.name());
        model.require(allows(reason), "Nothing gave the call cause to hear " + reason);
    }

    private void checkEnding(String kind, String ending) {
        hears(kind);
        model.require(kind.equals("rejection") == Bank.isDecline(ending), "A result and a rejection are mixed up");
        boolean ownButTooLarge = call.foundNoRoom && endedWith(Snapshot.NOT_STORED);
        model.require(endedWith(ending) || ownButTooLarge, "A caller hears an ending that is not stored");
    }

    private boolean allows(Reason reason) {
        return switch (reason) {
            case CREDENTIAL_CHANGED -> model.creator() != null && !hasCredential();
            case KEY_REUSED -> hasCredential() && !model.order().equals(call.order);
            case KEY_CANCELLED -> hasCredential() && model.state() == State.CANCELLED;
            case UNDONE -> isAccepted() && model.state() == State.UNDONE;
            case RESULT_UNAVAILABLE -> endedWith(Snapshot.NOT_STORED);
            case WORK_CONTINUES -> isAccepted();
            case IN_DOUBT -> call.troubles() > 0;
            case IN_PROGRESS -> false;
            case STORE_UNAVAILABLE, OVERLOADED -> {
                call.turnedAway = true;
                yield model.creator() != call;
            }
        };
    }

    private boolean hasCredential() {
        return model.creator() != null && model.order().credential().equals(call.order.credential());
    }

    private boolean isAccepted() {
        return hasCredential() && model.order().equals(call.order) && model.state() != State.CANCELLED;
    }

    private boolean endedWith(String ending) {
        return isAccepted()
                && model.state() == State.COMPLETED
                && model.record().ending().equals(ending);
    }

    private void hears(String answer) {
        run.loop.reach("answer " + answer);
        run.loop.log("hears " + answer);
    }
}
