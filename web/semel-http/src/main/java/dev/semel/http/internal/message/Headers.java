package dev.semel.http.internal.message;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Header fields in their order, one entry for each value. Names are case-insensitive. Immutable. */
public record Headers(List<Map.Entry<String, String>> fields) {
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

    public Headers {
        fields = List.copyOf(fields);
    }

    /** Returns a copy of a server's own fields. */
    public static Headers of(Iterable<Map.Entry<String, String>> fields) {
        List<Map.Entry<String, String>> copy = new ArrayList<>();
        fields.forEach(field -> copy.add(Map.entry(field.getKey(), field.getValue())));
        return new Headers(copy);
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
        List<String> values = new ArrayList<>(1);
        for (Map.Entry<String, String> field : fields) {
            if (field.getKey().equalsIgnoreCase(name)) {
                values.add(field.getValue().strip());
            }
        }
        return values;
    }

    /** Returns the value of the first field with this name. */
    public @Nullable String first(String name) {
        for (Map.Entry<String, String> field : fields) {
            if (field.getKey().equalsIgnoreCase(name)) {
                return field.getValue().strip();
            }
        }
        return null;
    }

    /** Returns the comma-separated items of every field with this name, in lower case. */
    public Set<String> tokens(String name) {
        if (first(name) == null) {
            return Set.of();
        }
        Set<String> tokens = new HashSet<>();
        for (String value : all(name)) {
            for (String token : value.split(",", -1)) {
                tokens.add(token.strip().toLowerCase(Locale.ROOT));
            }
        }
        return tokens;
    }

    /** Returns these fields and one more. */
    public Headers with(String name, String value) {
        List<Map.Entry<String, String>> more = new ArrayList<>(fields.size() + 1);
        more.addAll(fields);
        more.add(Map.entry(name, value));
        return new Headers(more);
    }

    /** Returns these fields, except those with any of the names. */
    public Headers without(String... names) {
        return except(name -> isAmong(name, names));
    }

    /** Returns the fields that a proxy forwards: not the hop-by-hop ones, nor any that {@code Connection} names. */
    public Headers endToEnd() {
        Set<String> named = tokens("Connection");
        return except(name ->
                isAmong(name, HOP_BY_HOP) || (!named.isEmpty() && named.contains(name.toLowerCase(Locale.ROOT))));
    }

    /** Returns these fields without the session ID that a servlet container writes into addresses. It is a credential. */
    public Headers withoutSessionIds() {
        List<Map.Entry<String, String>> cleaned = new ArrayList<>(fields.size());
        for (Map.Entry<String, String> field : fields) {
            cleaned.add(
                    isAmong(field.getKey(), WITH_ADDRESSES)
                            ? Map.entry(
                                    field.getKey(),
                                    SESSION_ID.matcher(field.getValue()).replaceAll(""))
                            : field);
        }
        return new Headers(cleaned);
    }

    /** Returns the fields whose names do not pass the test. */
    public Headers except(Predicate<String> dropped) {
        List<Map.Entry<String, String>> kept = new ArrayList<>(fields.size());
        for (Map.Entry<String, String> field : fields) {
            if (!dropped.test(field.getKey())) {
                kept.add(field);
            }
        }
        return kept.size() == fields.size() ? this : new Headers(kept);
    }

    private static boolean isAmong(String name, String[] names) {
        for (String candidate : names) {
            if (candidate.equalsIgnoreCase(name)) {
                return true;
            }
        }
        return false;
    }

    /** Returns only the names, because values hold credentials. */
    @Override
    public String toString() {
        return fields.stream().map(Map.Entry::getKey).toList().toString();
    }
}
