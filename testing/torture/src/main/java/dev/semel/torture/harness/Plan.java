package dev.semel.torture.harness;

import dev.semel.torture.node.OrderKind;
import dev.semel.torture.node.Scenario;

/** What one run does. */
public record Plan(Scenario scenario, StoreKind store, int seconds, long seed, boolean isProtected) {
    public static final int NODES = 3;

    /**
     * The one node that is frozen past lease plus settle. It gets only orders that Semel promises will survive that.
     */
    public static final int LONG_FROZEN_NODE = 0;

    /** The one node that is never killed. A kill would hide a request that hangs, and here the drain finds it. */
    public static final int NEVER_KILLED_NODE = 2;

    /** Whether a node may be given an order of this kind. */
    public boolean allows(int node, OrderKind kind) {
        boolean mayFreezeLong = node == LONG_FROZEN_NODE && scenario.hasLongFreezes();
        return (store.isSql() || !kind.needsSql()) && (!mayFreezeLong || kind.survivesLongFreeze());
    }

    /** How many effects an order of this kind must have. */
    public int legs(OrderKind kind) {
        if (kind == OrderKind.STEPS) {
            return store.isSql() && (isProtected || scenario == Scenario.CANCEL) ? 3 : 2;
        }
        return scenario == Scenario.KAFKA ? 2 : 1;
    }

    /** The arguments that run it again. */
    @Override
    public String toString() {
        return "%s --store %s --seconds %d --seed %d%s"
                .formatted(scenario, store, seconds, seed, isProtected ? "" : " --unprotected");
    }
}
