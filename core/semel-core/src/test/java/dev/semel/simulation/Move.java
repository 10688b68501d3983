package dev.semel.simulation;

import static dev.semel.State.ABSENT;
import static dev.semel.State.CANCELLED;
import static dev.semel.State.COMPLETED;
import static dev.semel.State.INTERRUPTED;
import static dev.semel.State.IN_DOUBT;
import static dev.semel.State.RUNNING;

import dev.semel.State;
import java.util.List;
import java.util.stream.Stream;

/** Every way in which a record may change, with the states that it may lead from and to. */
enum Move {
    CLAIM(arrow(ABSENT, RUNNING)),
    /** A second copy of a claim arrives, after the record that the first one made or met has gone. */
    STRAY_CLAIM(arrow(ABSENT, RUNNING)),
    CANCEL(arrow(ABSENT, CANCELLED)),
    RERUN(arrow(IN_DOUBT, RUNNING)),
    RESUME(arrow(INTERRUPTED, RUNNING)),

    // The owner's, which it may still make after its lease has run out.
    RENEW(arrow(RUNNING, RUNNING), arrow(IN_DOUBT, RUNNING), arrow(INTERRUPTED, RUNNING)),
    BEGIN_STEP(arrow(RUNNING, RUNNING), arrow(INTERRUPTED, RUNNING)),
    CANCEL_STEP(arrow(RUNNING, RUNNING), arrow(IN_DOUBT, RUNNING)),
    FINISH_STEP(arrow(RUNNING, RUNNING), arrow(IN_DOUBT, RUNNING)),
    STOP(arrow(RUNNING, IN_DOUBT), arrow(IN_DOUBT, IN_DOUBT)),
    COMPLETE(arrow(RUNNING, COMPLETED), arrow(IN_DOUBT, COMPLETED), arrow(INTERRUPTED, COMPLETED)),
    RELEASE(arrow(RUNNING, ABSENT), arrow(IN_DOUBT, ABSENT), arrow(INTERRUPTED, ABSENT)),
    INTERRUPT(arrow(RUNNING, INTERRUPTED), arrow(IN_DOUBT, INTERRUPTED), arrow(INTERRUPTED, INTERRUPTED)),

    // A resolver's, a person's or the sweep's.
    ASK(arrow(IN_DOUBT, IN_DOUBT)),
    STOP_ASKING(arrow(IN_DOUBT, IN_DOUBT)),
    HAPPENED(arrow(IN_DOUBT, COMPLETED), arrow(IN_DOUBT, INTERRUPTED)),
    DID_NOT_HAPPEN(arrow(IN_DOUBT, ABSENT), arrow(IN_DOUBT, INTERRUPTED)),
    ABANDON(arrow(INTERRUPTED, COMPLETED)),
    FORGET(arrow(INTERRUPTED, ABSENT)),

    /** The store's clock passes the deadline. Nobody writes. */
    TIME(arrow(RUNNING, IN_DOUBT), arrow(RUNNING, INTERRUPTED), arrow(COMPLETED, ABSENT), arrow(CANCELLED, ABSENT));

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    private final List<String> arrows;

    Move(String... arrows) {
        this.arrows = List.of(arrows);
    }

    /** The name of every arrow of every move. */
    static List<String> all() {
        return Stream.of(values())
                .flatMap(move -> move.arrows.stream().map(arrow -> move + " " + arrow))
                .toList();
    }

    /** Names a write by what it did to a record that was there, and by whether its owner sent it. */
    static Move of(State state, Snapshot before, Snapshot after, boolean byOwner) {
        boolean betweenSteps = state == INTERRUPTED;
        if (after == null) {
            return byOwner ? RELEASE : betweenSteps ? FORGET : DID_NOT_HAPPEN;
        }
        if (after.isCompleted()) {
            return byOwner ? COMPLETE : betweenSteps ? ABANDON : HAPPENED;
        }
        boolean finishedStep = after.finishedSteps() > before.finishedSteps();
        if (after.ownerToken() != before.ownerToken()) {
            if (after.ownerToken() == 0) {
                return finishedStep ? HAPPENED : DID_NOT_HAPPEN;
            }
            return betweenSteps ? RESUME : RERUN;
        }
        if (!byOwner) {
            return after.askerToken() == 0 ? STOP_ASKING : ASK;
        }
        if (finishedStep) {
            return FINISH_STEP;
        }
        if (after.isStopped()) {
            return after.stateWithoutOwner() == INTERRUPTED ? INTERRUPT : STOP;
        }
        if (after.step().equals(before.step())) {
            return RENEW;
        }
        return after.step().isEmpty() ? CANCEL_STEP : BEGIN_STEP;
    }

    static String arrow(State from, State to) {
        return from + " -> " + to;
    }

    boolean leads(State from, State to) {
        return arrows.contains(arrow(from, to));
    }
}
