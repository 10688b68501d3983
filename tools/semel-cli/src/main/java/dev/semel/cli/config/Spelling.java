package dev.semel.cli.config;

import java.util.Comparator;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the name that a misspelt one was meant to be. */
final class Spelling {
    private static final int MAX_COMPARED_LENGTH = 64;
    private static final Pattern NOT_A_LETTER = Pattern.compile("[^a-z]");

    private Spelling() {}

    /** Returns the name with the fewest edits per letter, ignoring case and symbols. A preferred name wins a tie. */
    static String nearest(String written, Set<String> preferred, Set<String> others) {
        return Stream.concat(preferred.stream().sorted(), others.stream().sorted())
                .min(Comparator.comparingDouble(name -> (double) edits(written, name)
                        / Math.max(lettersOf(written).length(), lettersOf(name).length())))
                .orElseThrow();
    }

    /** Returns how many letters must be added, dropped, replaced or swapped to turn one into the other. */
    static int edits(String written, String name) {
        String from = lettersOf(written);
        String to = lettersOf(name);
        int[][] edits = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int replacing = edits[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(replacing, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[from.length()][to.length()];
    }

    private static String lettersOf(String name) {
        return NOT_A_LETTER
                .matcher(name.substring(0, Math.min(name.length(), MAX_COMPARED_LENGTH))
                        .toLowerCase(Locale.ROOT))
                .replaceAll("");
    }
}
