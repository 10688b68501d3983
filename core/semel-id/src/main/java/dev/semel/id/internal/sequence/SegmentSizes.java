package dev.semel.id.internal.sequence;

/** How many numbers a sequence fetches before they are asked for. */
public record SegmentSizes(long min, long max) {

    /** Nothing ahead: only numbers for calls that are already waiting. */
    public static final SegmentSizes STRICT = new SegmentSizes(0, 0);

    private static final double TARGET_NANOS = 10e9;

    /**
     * Ten seconds' worth at the rate of {@code used} numbers in {@code nanos}. It at most doubles, so that a short burst
     * does not take numbers by the million.
     */
    public long after(long lastSize, long used, long nanos) {
        double byDemand = used * TARGET_NANOS / Math.max(1, nanos);
        return Math.max(min, Math.min(max, (long) Math.min(byDemand, 2.0 * lastSize)));
    }

    public boolean fetchesAhead() {
        return max > 0;
    }
}
