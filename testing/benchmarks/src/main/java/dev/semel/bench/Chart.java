package dev.semel.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Draws {@code docs/performance.svg} from the tables of {@code docs/performance.md}, with a bar for each ratio that
 * is in bold. It needs nothing but the JDK, so {@code java} runs this file as it is, from the repository's root.
 */
public final class Chart {

    private static final int WIDTH = 900;
    private static final int ROW = 24;
    private static final int TOP = 56;

    /** The scale is logarithmic, so that half and double are bars of one length. */
    private static final int X_OF_ONE = 690;

    private static final int X_PER_DOUBLING = 52;

    private static final Pattern BOLD_RATIO = Pattern.compile("\\*\\*([0-9.]+)\\*\\*");

    private record Bar(String benchmark, String label, String ratio) {}

    private Chart() {}

    public static void main(String[] arguments) throws IOException {
        Files.writeString(Path.of("docs/performance.svg"), draw(Files.readString(Path.of("docs/performance.md"))));
    }

    static String draw(String page) {
        List<Bar> bars = barsOf(page);
        int bottom = TOP + ROW * bars.size();
        StringBuilder svg = new StringBuilder(format("""
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="12" y="24" font-weight="bold">Rate against the rival, in the same run. To the right is faster.</text>
                """, WIDTH, bottom + 12));
        for (String tick : List.of("0.25", "0.5", "1", "2", "4", "8")) {
            svg.append(format("""
                    <path d="M%d %d V%d" stroke="%s"/>
                    <text x="%1$d" y="%d" text-anchor="middle" fill="#555">%s</text>
                    """, x(tick), TOP - 4, bottom, tick.equals("1") ? "#555" : "#ddd", TOP - 10, tick));
        }
        for (int i = 0; i < bars.size(); i++) {
            int y = TOP + ROW * i;
            if (i == 0 || !bars.get(i - 1).benchmark().equals(bars.get(i).benchmark())) {
                svg.append(format("""
                        <text x="12" y="%d" font-weight="bold">%s</text>
                        """, y + 16, escape(bars.get(i).benchmark())));
            }
            svg.append(draw(bars.get(i), y));
        }
        return svg.append("</svg>\n").toString();
    }

    private static String draw(Bar bar, int y) {
        int end = x(bar.ratio());
        return format(
                """
                <text x="116" y="%d">%s</text>
                <rect x="%d" y="%d" width="%d" height="16" fill="%s"/>
                <text x="%d" y="%1$d">%s</text>
                """,
                y + 16,
                escape(bar.label()),
                Math.min(end, X_OF_ONE),
                y + 3,
                Math.abs(end - X_OF_ONE),
                end < X_OF_ONE ? "#c98a2b" : "#2b6cb0",
                Math.max(end, X_OF_ONE) + 6,
                bar.ratio());
    }

    /** A row starts with its benchmark, unless that is the one above, then has its case and its rival. */
    private static List<Bar> barsOf(String page) {
        List<Bar> bars = new ArrayList<>();
        String benchmark = "";
        for (String line : page.lines().toList()) {
            Matcher ratio = BOLD_RATIO.matcher(line);
            if (line.startsWith("|")) {
                String[] cells = line.split(" ?\\| ?", -1);
                benchmark = cells[1].isEmpty() ? benchmark : cells[1];
                if (ratio.find()) {
                    bars.add(new Bar(benchmark, cells[2] + " / " + cells[3], ratio.group(1)));
                }
            }
        }
        return bars;
    }

    private static int x(String ratio) {
        return X_OF_ONE + (int) Math.round(X_PER_DOUBLING * Math.log(Double.parseDouble(ratio)) / Math.log(2));
    }

    private static String escape(String text) {
        return text.replace("`", "").replace("&", "&amp;").replace("<", "&lt;");
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would need a library.
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
