package dev.semel.bench;

import java.util.Locale;
import java.util.stream.DoubleStream;

/** Measurements of one quantity, at least one. */
public final class Samples {

    private final double[] sorted;

    public Samples(DoubleStream values) {
        sorted = values.sorted().toArray();
    }

    public int count() {
        return sorted.length;
    }

    public double median() {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /** The smallest sample that this percentage of the samples does not exceed. */
    public double percentile(int percent) {
        return sorted[Math.max(0, (int) Math.ceil(sorted.length * percent / 100.0) - 1)];
    }

    /** The median, then the lowest and the highest sample, as whole numbers. */
    public String withSpread() {
        return String.format(Locale.ROOT, "%,.0f (%,.0f to %,.0f)", median(), percentile(0), percentile(100));
    }
}
