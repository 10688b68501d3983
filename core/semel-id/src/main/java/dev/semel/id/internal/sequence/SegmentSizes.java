package dev.semel.id.internal.sequence;

/** How many numbers a sequence fetches before they are asked for. */
public record SegmentSizes(long min, long max) {
    /** Fetches only the numbers for calls that are already waiting. */
    public static final SegmentSizes STRICT = new SegmentSizes(0, 0);

    private static final double TARGET_NANOS = 10e9;

    /**
     * Returns the next size: ten seconds of demand, at the rate of {@code used} numbers in {@code nanos}. The size at
     * most doubles, so that a short burst does not take millions of numbers.
     */
    public long after(long lastSize, long used, long nanos) {
        double byDemand = used * TARGET_NANOS / Math.max(1, nanos);
        return Math.max(min, Math.min(max, (long) Math.min(byDemand, 2.0 * lastSize)));
    }

    public boolean fetchesAhead() {
        return max > 0;
    }
}
