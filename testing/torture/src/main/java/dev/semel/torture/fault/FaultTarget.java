package dev.semel.torture.fault;

import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/** Something into which faults are injected, one at a time. Its {@code toString} names it in the log. */
public interface FaultTarget {

    /** The faults that it can have. Each comes once before any comes again. */
    List<Fault> faults();

    /** The average time between its faults. */
    Duration faultInterval();

    /**
     * Injects a fault, and returns when it is over.
     *
     * @return whether it was seen to take effect
     */
    boolean inject(Fault fault, SplittableRandom random) throws Exception;
}
