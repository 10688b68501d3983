package dev.semel.http.internal.message;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Header fields in their order, one entry for each value. Names are case-insensitive. Immutable. */
public final class Headers {
    /** Marks a replay. */
    public static final String REPLAYED = "Idempotent-Replayed";

    /** Carries the downstream key to the upstream and the resolver. */
    public static final String DOWNSTREAM_KEY = "Semel-Downstream-Key";

    /** The name under which an adapter adds the host as its server sees it. No client can send this name. */
    public static final String AUTHORITY = ":authority";

    /** The name under which an adapter adds a tenant that has no keys of its own, so that it joins the credential. */
    public static final String TENANT = ":tenant";

    public static final Headers NONE = new Headers(List.of());

    private static final String[] WITH_ADDRESSES = {"Location", "Content-Location", "Link", "Refresh"};
    private static final Pattern SESSION_ID = Pattern.compile("(?i);jsessionid=[^;/?#&>\\s]*");

    private static final String NAME_PUNCTUATION = "-!#$%&'*+.^_`|~";
    private static final String[] HOP_BY_HOP = """
            connection keep-alive proxy-authenticate proxy-authorization proxy-connection
            te trailer transfer-encoding upgrade""".split("\\s+");

    /** Each name, followed by its value. A request searches and copies its headers dozens of times. */
    private final String[] pairs;

    public Headers(List<Map.Entry<String, String>> fields) {
        this(pairsOf(fields));
    }

    private Headers(String[] pairs) {
        this.pairs = pairs;
    }

    /** Returns a copy of a server's own fields. */
    public static Headers of(Iterable<Map.Entry<String, String>> fields) {
        return new Headers(pairsOf(fields));
    }

    private static String[] pairsOf(Iterable<Map.Entry<String, String>> fields) {
        String[] pairs = new String[16];
        int end = 0;
        for (Map.Entry<String, String> field : fields) {
            if (end == pairs.length) {
                pairs = Arrays.copyOf(pairs, 2 * end);
            }
            pairs[end++] = Objects.requireNonNull(field.getKey());
            pairs[end++] = Objects.requireNonNull(field.getValue());
        }
        return Arrays.copyOf(pairs, end);
    }

    /** Returns the fields in their order. */
    public List<Map.Entry<String, String>> fields() {
        List<Map.Entry<String, String>> fields = new ArrayList<>(pairs.length / 2);
        for (int i = 0; i < pairs.length; i += 2) {
            fields.add(Map.entry(pairs[i], pairs[i + 1]));
        }
        return Collections.unmodifiableList(fields);
    }

    /** Passes each name and value to the action, in their order. */
    public void forEach(BiConsumer<String, String> action) {
        for (int i = 0; i < pairs.length; i += 2) {
            action.accept(pairs[i], pairs[i + 1]);
        }
    }

    /** Returns whether the text can name a field. */
    public static boolean isName(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c > '~' || !(Character.isLetterOrDigit(c) || NAME_PUNCTUATION.indexOf(c) >= 0)) {
                return false;
            }
        }
        return !text.isEmpty();
    }

    /** Returns whether the text can be a field's value: one line of single bytes, without control characters. */
    public static boolean isValue(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c != '\t' && (c < ' ' || c == 0x7f || c > 0xff)) {
                return false;
            }
        }
        return true;
    }

    /** Returns the value of every field with this name, without surrounding white space. */
    public List<String> all(String name) {
        List<String> values = new ArrayList<>();
        for (int i = indexOf(name, 0); i >= 0; i = indexOf(name, i + 2)) {
            values.add(pairs[i + 1].strip());
        }
        return values;
    }

    /** Returns the value of the first field with this name. */
    public @Nullable String first(String name) {
        int i = indexOf(name, 0);
        return i < 0 ? null : pairs[i + 1].strip();
    }

    /** Returns the comma-separated items of every field with this name, in lower case. */
    public Set<String> tokens(String name) {
        int first = indexOf(name, 0);
        if (first < 0) {
            return Set.of();
        }
        if (pairs[first + 1].indexOf(',') < 0 && indexOf(name, first + 2) < 0) {
            return Set.of(token(pairs[first + 1]));
        }
        Set<String> tokens = new HashSet<>();
        for (String value : all(name)) {
            for (String item : value.split(",", -1)) {
                tokens.add(token(item));
            }
        }
        return tokens;
    }

    private static String token(String item) {
        return item.strip().toLowerCase(Locale.ROOT);
    }

    /** Returns these fields and one more. */
    public Headers with(String name, String value) {
        String[] more = Arrays.copyOf(pairs, pairs.length + 2);
        more[pairs.length] = Objects.requireNonNull(name);
        more[pairs.length + 1] = Objects.requireNonNull(value);
        return new Headers(more);
    }

    /** Returns these fields, except those with any of the names. */
    public Headers without(String... names) {
        return except(name -> isAmong(name, names));
    }

    /** Returns the fields that a proxy forwards: not the hop-by-hop ones, nor any that {@code Connection} names. */
    public Headers endToEnd() {
        Set<String> named = tokens("Connection");
        // The usual "Connection: keep-alive" names only a field that is left out anyway.
        if (named.isEmpty() || (named.size() == 1 && named.contains("keep-alive"))) {
            return without(HOP_BY_HOP);
        }
        return except(name -> isAmong(name, HOP_BY_HOP) || named.contains(name.toLowerCase(Locale.ROOT)));
    }

    /** Returns these fields without the session ID that a servlet container writes into addresses. It is a credential. */
    public Headers withoutSessionIds() {
        String[] cleaned = pairs.clone();
        for (int i = 0; i < pairs.length; i += 2) {
            if (isAmong(pairs[i], WITH_ADDRESSES)) {
                cleaned[i + 1] = SESSION_ID.matcher(pairs[i + 1]).replaceAll("");
            }
        }
        return new Headers(cleaned);
    }

    /** Returns the fields whose names do not pass the test. */
    public Headers except(Predicate<String> dropped) {
        String[] kept = new String[pairs.length];
        int end = 0;
        for (int i = 0; i < pairs.length; i += 2) {
            if (!dropped.test(pairs[i])) {
                kept[end++] = pairs[i];
                kept[end++] = pairs[i + 1];
            }
        }
        return end == pairs.length ? this : new Headers(Arrays.copyOf(kept, end));
    }

    private int indexOf(String name, int from) {
        for (int i = from; i < pairs.length; i += 2) {
            if (isSame(pairs[i], name)) {
                return i;
            }
        }
        return -1;
    }

    private static boolean isAmong(String name, String[] names) {
        for (String candidate : names) {
            if (isSame(candidate, name)) {
                return true;
            }
        }
        return false;
    }

    /** Most names differ in length, and most that match are spelt alike. Both are quicker to see than case. */
    private static boolean isSame(String one, String other) {
        return one.length() == other.length() && (one.equals(other) || one.equalsIgnoreCase(other));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Headers headers && Arrays.equals(pairs, headers.pairs);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(pairs);
    }

    /** Returns only the names, because values hold credentials. */
    @Override
    public String toString() {
        return fields().stream().map(Map.Entry::getKey).toList().toString();
    }
}
