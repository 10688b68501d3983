package dev.semel.cli.config;

import java.util.Comparator;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the name that was meant. */
final class Spelling {
    private static final int LONGEST_COMPARED = 64;

    private Spelling() {}

    /** Case and punctuation aside, by edits for each letter. Of two that are as near, a preferred one wins. */
    static String nearest(String written, Set<String> preferred, Set<String> others) {
        String letters = lettersOf(written.substring(0, Math.min(written.length(), LONGEST_COMPARED)));
        return Stream.concat(preferred.stream().sorted(), others.stream().sorted())
                .min(Comparator.comparingDouble(name -> distance(letters, lettersOf(name))))
                .orElseThrow();
    }

    private static String lettersOf(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
    }

    private static double distance(String from, String to) {
        int[] edits = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int diagonal = edits[0]++;
            for (int j = 0; j < to.length(); j++) {
                int replacing = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
                diagonal = edits[j + 1];
                edits[j + 1] = Math.min(replacing, Math.min(edits[j], diagonal) + 1);
            }
        }
        return (double) edits[to.length()] / Math.max(from.length(), to.length());
    }
}
