package dev.semel.simulation;

/** One life of a node's process. Times are on the scheduler's clock. */
final class Machine {
    final String name;

    /** What its own clock read when the run began, which has nothing to do with any other clock. */
    final long clockOffset;

    boolean crashed;
    long frozenUntil;
    long cutOffUntil;
    int freezes;

    Machine(String name, long clockOffset) {
        this.name = name;
        this.clockOffset = clockOffset;
    }

    void freezeUntil(long time) {
        freezes++;
        frozenUntil = Math.max(frozenUntil, time);
    }
}
