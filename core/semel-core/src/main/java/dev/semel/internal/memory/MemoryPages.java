package dev.semel.internal.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Paging;
import dev.semel.store.Page;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cuts the listings of a memory store into pages. A cursor is a number, a dot and some text. */
final class MemoryPages {
    private MemoryPages() {}

    /** Returns the first items as a page, whose cursor names the last of them. */
    static <T> Page<T> first(Stream<T> items, int limit, Function<T, String> cursorOf) {
        Paging.checkLimit(limit);
        List<T> page = items.limit(limit).toList();
        return new Page<>(page, page.size() < limit ? null : cursorOf.apply(page.get(limit - 1)));
    }

    /** Returns a page of leases or counters, in the order of their names. */
    static <V, T> Page<T> byName(
            NavigableMap<String, V> values, @Nullable String cursor, int limit, BiFunction<String, V, T> item) {
        String after = cursor == null
                ? ""
                : parse(cursor, (zero, hex) -> new String(HexFormat.of().parseHex(hex), UTF_8));
        Page<Map.Entry<String, V>> page = first(
                values.tailMap(after, false).entrySet().stream(),
                limit,
                last -> "0." + HexFormat.of().formatHex(last.getKey().getBytes(UTF_8)));
        return new Page<>(
                page.items().stream()
                        .map(named -> item.apply(named.getKey(), named.getValue()))
                        .toList(),
                page.next());
    }

    static <P> P parse(String cursor, BiFunction<Long, String, P> position) {
        try {
            int dot = cursor.indexOf('.');
            return position.apply(Long.parseLong(cursor.substring(0, dot)), cursor.substring(dot + 1));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw Paging.badCursor();
        }
    }
}
