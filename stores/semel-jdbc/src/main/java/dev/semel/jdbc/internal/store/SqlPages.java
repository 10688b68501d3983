package dev.semel.jdbc.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Paging;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.Page;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the listings have in common. A cursor names the last row of a page, so the next page starts with a seek. */
final class SqlPages {
    /** Some databases take only 999 parameters, and others turn a list of 1,000 into a join that locks the table. */
    private static final int MAX_LIST_VALUES = 500;

    private static final Pattern NAME_CURSOR = Pattern.compile("(?:[0-9a-f]{2}){1,255}");

    private SqlPages() {}

    /** Returns how many rows to ask for: one more than the limit, which shows whether there is a next page. */
    static int rowsFor(int limit) throws SQLException {
        if (limit < 1 || limit > Paging.MAX_LIMIT) {
            throw SqlFailure.REFUSED.exception("a page has 1 to " + Paging.MAX_LIMIT + " items, not " + limit);
        }
        return limit + 1;
    }

    static <T> Page<T> of(List<T> rows, int limit, Function<T, String> cursorOf) {
        return rows.size() <= limit
                ? new Page<>(rows, null)
                : new Page<>(rows.subList(0, limit), cursorOf.apply(rows.get(limit - 1)));
    }

    static Matcher parse(Pattern format, String cursor) throws SQLException {
        Matcher parts = format.matcher(cursor);
        if (!parts.matches()) {
            throw SqlFailure.REFUSED.exception("the cursor did not come from this store. Start from the first page");
        }
        return parts;
    }

    /** Returns a page of leases or counters. The query's parameters are the last name listed and the number of rows. */
    static <T> Page<T> byName(
            Connection connection,
            String query,
            @Nullable String cursor,
            int limit,
            Sql.Row<T> reader,
            Function<T, String> nameOf)
            throws SQLException {
        byte[] after = HexFormat.of()
                .parseHex(cursor == null ? "" : parse(NAME_CURSOR, cursor).group());
        List<T> rows = Sql.query(connection, query, reader, after, rowsFor(limit));
        return of(
                rows, limit, last -> HexFormat.of().formatHex(nameOf.apply(last).getBytes(UTF_8)));
    }

    /** Splits values into parts that each fit in one {@code IN} list. */
    static <T> List<List<T>> split(List<T> values) {
        return IntStream.iterate(0, from -> from < values.size(), from -> from + MAX_LIST_VALUES)
                .mapToObj(from -> values.subList(from, Math.min(from + MAX_LIST_VALUES, values.size())))
                .toList();
    }
}
