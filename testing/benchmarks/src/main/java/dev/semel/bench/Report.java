package dev.semel.bench;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A benchmark's result: a Markdown table that ends in a column of ratios, notes, and a line of JSON for scripts. */
public final class Report {

    private final List<String> table = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final Map<String, Double> figures = new LinkedHashMap<>();

    public Report(String... columns) {
        table.add(line(List.of(columns)));
        table.add("|---".repeat(columns.length) + "|");
    }

    /** Adds a row. The first row's ratio is the JSON line's {@code ratio}. Ratios are rounded down. */
    public void row(List<String> cells, double ratio) {
        figures.putIfAbsent("ratio", ratio);
        table.add(line(cells) + " " + roundedDown(ratio).toPlainString() + " |");
    }

    /** Adds a line on the method below the table. */
    public void note(String note) {
        notes.add(note);
    }

    /** Adds a member to the JSON line. The name is plain ASCII that needs no escaping. */
    public void figure(String name, double value) {
        figures.put(name, value);
    }

    String render(String benchmark) {
        String json = figures.entrySet().stream()
                .map(figure -> ",\"" + figure.getKey() + "\":" + plain(figure.getValue()))
                .collect(joining("", "{\"benchmark\":\"" + benchmark + "\"", "}"));
        return String.join("\n\n", String.join("\n", table), String.join("\n", notes), json);
    }

    private static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |";
    }

    private static String plain(double value) {
        return roundedDown(value).stripTrailingZeros().toPlainString();
    }

    private static BigDecimal roundedDown(double value) {
        return BigDecimal.valueOf(value).setScale(2, RoundingMode.DOWN);
    }
}
