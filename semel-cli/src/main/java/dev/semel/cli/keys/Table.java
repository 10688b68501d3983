package dev.semel.cli.keys;

import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.Text;
import java.util.List;

/** Prints rows in columns as they come. A column grows to fit the rows so far, and nothing is ever cut. */
final class Table {
    /** A longer cell sticks out, rather than push every other row aside. */
    private static final int WIDEST = 40;

    private final Terminal terminal;
    private final List<String> headings;
    private final int[] widths;
    private boolean empty = true;

    Table(Terminal terminal, String... headings) {
        this.terminal = terminal;
        this.headings = List.of(headings);
        this.widths = this.headings.stream().mapToInt(String::length).toArray();
    }

    boolean isEmpty() {
        return empty;
    }

    void print(List<List<String>> rows) {
        List<List<String>> escaped = rows.stream()
                .map(row -> row.stream().map(Text::escape).toList())
                .toList();
        for (List<String> row : escaped) {
            for (int i = 0; i < widths.length; i++) {
                widths[i] = Math.max(widths[i], Math.min(row.get(i).length(), WIDEST));
            }
        }
        if (empty && !rows.isEmpty()) {
            empty = false;
            printRow(headings);
        }
        escaped.forEach(this::printRow);
    }

    private void printRow(List<String> cells) {
        StringBuilder line = new StringBuilder();
        int last = widths.length - 1;
        for (int i = 0; i < last; i++) {
            line.append(cells.get(i))
                    .append(" ".repeat(2 + Math.max(0, widths[i] - cells.get(i).length())));
        }
        terminal.println(line.append(cells.get(last)).toString());
    }
}
