package dev.semel.simulation;

/**
 * A call, a person or a node's background tasks. Whatever an actor schedules runs as that actor, so the model knows who
 * sent each write without taking the engine's word for it.
 */
class Actor {
    final Machine machine;
    private final String name;
    private final int earlierFreezes;

    /** How many of its requests to the store have met a fault. */
    int faults;

    long lastRequestAt;
    boolean foundNoRoom;
    boolean reportedConflict;

    Actor(Machine machine, String name) {
        this.machine = machine;
        this.name = name;
        this.earlierFreezes = machine.freezes;
    }

    boolean wasFrozen() {
        return machine.freezes > earlierFreezes;
    }

    /** How many things have gone wrong for it. With none, the model excuses nothing. */
    int troubles() {
        return faults + machine.freezes - earlierFreezes + (machine.crashed ? 1 : 0);
    }

    @Override
    public String toString() {
        return machine.name + "/" + name;
    }
}
