package dev.semel.torture.drain;

import dev.semel.torture.harness.StoreKind;

/**
 * What a drain does.
 *
 * @param operations the size of the backlog whose drain is interrupted
 * @param pairs how many pairs of timed rounds follow, one with the parked records and one without
 * @param roundOperations the size of the backlog in each timed round
 */
public record DrainPlan(StoreKind store, int operations, int parked, int pairs, int roundOperations) {

    /** The arguments that run it again. */
    @Override
    public String toString() {
        return "drain --store %s --operations %d --parked %d --pairs %d --round-operations %d"
                .formatted(store, operations, parked, pairs, roundOperations);
    }
}
