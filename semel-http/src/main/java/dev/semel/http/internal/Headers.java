package dev.semel.http.internal;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Header fields in their order, with repeated ones apart. Names are matched without regard to case. Immutable. */
public record Headers(List<Map.Entry<String, String>> fields) {
    /** Marks a replay. */
    public static final String REPLAYED = "Idempotent-Replayed";

    /** Carries the downstream key to the upstream and the resolver. */
    public static final String DOWNSTREAM_KEY = "Semel-Downstream-Key";

    /** No fields. */
    public static final Headers NONE = new Headers(List.of());

    private static final Pattern NAME = Pattern.compile("[-!#$%&'*+.^_`|~0-9A-Za-z]+");
    private static final Set<String> HOP_BY_HOP = Set.of(
            "connection",
            "keep-alive",
            "proxy-authenticate",
            "proxy-authorization",
            "proxy-connection",
            "te",
            "trailer",
            "transfer-encoding",
            "upgrade");

    /** Keeps a copy of the list. */
    public Headers {
        fields = List.copyOf(fields);
    }

    /** A copy of a server's own fields. */
    public static Headers of(Iterable<Map.Entry<String, String>> fields) {
        List<Map.Entry<String, String>> copy = new ArrayList<>();
        fields.forEach(field -> copy.add(Map.entry(field.getKey(), field.getValue())));
        return new Headers(copy);
    }

    /** Whether the text can name a field. */
    public static boolean isName(String text) {
        return NAME.matcher(text).matches();
    }

    /** Whether the text can be a field's value: one line of single bytes, without control characters. */
    public static boolean isValue(String text) {
        return text.chars().allMatch(c -> c == '\t' || (c >= ' ' && c != 0x7f && c <= 0xff));
    }

    /** The value of every field with this name, without surrounding white space. */
    public List<String> all(String name) {
        List<String> values = new ArrayList<>(1);
        for (Map.Entry<String, String> field : fields) {
            if (field.getKey().equalsIgnoreCase(name)) {
                values.add(field.getValue().strip());
            }
        }
        return values;
    }

    /** The value of the first field with this name. */
    public @Nullable String first(String name) {
        List<String> values = all(name);
        return values.isEmpty() ? null : values.get(0);
    }

    /** The comma-separated items of every field with this name, in lower case. */
    public Set<String> tokens(String name) {
        Set<String> tokens = new HashSet<>();
        for (String value : all(name)) {
            for (String token : value.split(",", -1)) {
                tokens.add(token.strip().toLowerCase(Locale.ROOT));
            }
        }
        return tokens;
    }

    /** These fields and one more. */
    public Headers with(String name, String value) {
        List<Map.Entry<String, String>> more = new ArrayList<>(fields);
        more.add(Map.entry(name, value));
        return new Headers(more);
    }

    /** These fields, but none with any of the names. */
    public Headers without(String... names) {
        Set<String> dropped = new HashSet<>();
        for (String name : names) {
            dropped.add(name.toLowerCase(Locale.ROOT));
        }
        return except(dropped);
    }

    /** The fields that are meant for the far end: not the hop-by-hop ones, nor any that {@code Connection} names. */
    public Headers endToEnd() {
        Set<String> dropped = tokens("Connection");
        dropped.addAll(HOP_BY_HOP);
        return except(dropped);
    }

    private Headers except(Set<String> lowerCaseNames) {
        List<Map.Entry<String, String>> kept = new ArrayList<>(fields);
        kept.removeIf(field -> lowerCaseNames.contains(field.getKey().toLowerCase(Locale.ROOT)));
        return new Headers(kept);
    }

    /** The names alone, because values hold credentials. */
    @Override
    public String toString() {
        return fields.stream().map(Map.Entry::getKey).toList().toString();
    }
}
