package dev.semel.torture;

import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/** Something that suffers one fault at a time. Its {@code toString} names it in the log. */
interface FaultTarget {

    /** The faults that it can suffer. Each comes once before any comes again. */
    List<Fault> deck();

    /** The average time between its faults. */
    Duration rest();

    /**
     * Injects a fault, and returns when it is over.
     *
     * @return whether it was seen to strike
     */
    boolean suffer(Fault fault, SplittableRandom random) throws Exception;
}
