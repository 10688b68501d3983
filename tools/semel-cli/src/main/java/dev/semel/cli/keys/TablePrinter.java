package dev.semel.cli.keys;

import dev.semel.cli.shell.Terminal;
import dev.semel.internal.Text;
import java.util.ArrayList;
import java.util.List;

/** Prints rows in columns, a thousand at a time. A column grows to fit the rows so far. No cell is cut. A row may
 * end with one more cell than there are headings. */
final class TablePrinter {
    /** A longer cell is printed whole, but does not widen its column. */
    private static final int MAX_COLUMN_WIDTH = 40;

    private static final int MAX_BUFFERED_ROWS = 1_000;

    private final Terminal terminal;
    private final List<String> headings;
    private final int[] widths;
    private final List<List<String>> buffered = new ArrayList<>();
    private boolean empty = true;

    TablePrinter(Terminal terminal, String... headings) {
        this.terminal = terminal;
        this.headings = List.of(headings);
        this.widths = new int[headings.length];
    }

    boolean isEmpty() {
        return empty;
    }

    void add(List<String> row) {
        if (empty) {
            empty = false;
            add(headings);
        }
        List<String> cells = row.stream().map(Text::escape).toList();
        for (int i = 0; i < widths.length; i++) {
            widths[i] = Math.max(widths[i], Math.min(cells.get(i).length(), MAX_COLUMN_WIDTH));
        }
        buffered.add(cells);
        if (buffered.size() >= MAX_BUFFERED_ROWS) {
            flush();
        }
    }

    void flush() {
        buffered.forEach(this::print);
        buffered.clear();
    }

    private void print(List<String> cells) {
        StringBuilder line = new StringBuilder();
        int last = cells.size() - 1;
        for (int i = 0; i < last; i++) {
            line.append(cells.get(i))
                    .append(" ".repeat(2 + Math.max(0, widths[i] - cells.get(i).length())));
        }
        terminal.println(line.append(cells.get(last)).toString());
    }
}
