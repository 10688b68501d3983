package dev.semel.jdbc.internal.dialect;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Consecutive rows of the outbox, which a database finds with one search. A range never spans a gap, because a row may
 * still commit there.
 */
public record SeqRange(long first, long last) {
    /** Returns the fewest ranges that hold exactly these rows, in ascending order. */
    public static List<SeqRange> of(Collection<Long> seqs) {
        long[] sorted = seqs.stream().mapToLong(seq -> seq).sorted().toArray();
        List<SeqRange> ranges = new ArrayList<>();
        int start = 0;
        for (int end = 1; end <= sorted.length; end++) {
            if (end == sorted.length || sorted[end] > sorted[end - 1] + 1) {
                ranges.add(new SeqRange(sorted[start], sorted[end - 1]));
                start = end;
            }
        }
        return ranges;
    }

    /** Returns the fewest ranges that hold exactly the rows of both lists, in ascending order. */
    public static List<SeqRange> union(List<SeqRange> some, List<SeqRange> others) {
        List<SeqRange> sorted = new ArrayList<>(some);
        sorted.addAll(others);
        sorted.sort(Comparator.comparingLong(SeqRange::first));
        List<SeqRange> merged = new ArrayList<>();
        for (SeqRange range : sorted) {
            int end = merged.size() - 1;
            if (end >= 0 && range.first <= merged.get(end).last + 1) {
                merged.set(end, new SeqRange(merged.get(end).first, Math.max(merged.get(end).last, range.last)));
            } else {
                merged.add(range);
            }
        }
        return merged;
    }

    public long size() {
        return last - first + 1;
    }

    public LongStream seqs() {
        return LongStream.rangeClosed(first, last);
    }
}
