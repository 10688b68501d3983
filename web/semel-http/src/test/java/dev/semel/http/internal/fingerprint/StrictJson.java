package dev.semel.http.internal.fingerprint;

import dev.semel.testing.Fuzz;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * RFC 8259 and no more, as an oracle that shares no code with the parser under test. A value is a map, a list, a string
 * or a {@link Literal}.
 */
final class StrictJson {
    static final Literal NULL = new Literal("null");
    static final String[] TOKENS = {
        "{",
        "}",
        "[",
        "]",
        "\"",
        ":",
        ",",
        "\\",
        "\\u",
        "\\u0061",
        "\\ud800",
        "\"a\":1,",
        "0",
        "-",
        "+",
        ".",
        "e",
        " ",
        "null",
        "true",
        "/**/",
        "'",
        "\f"
    };

    private static final int DEEPEST = 200;
    private static final Pattern SPACE = Pattern.compile("[ \t\r\n]*+");
    private static final Pattern LITERAL =
            Pattern.compile("true|false|null|-?(?:0|[1-9][0-9]*+)(?:\\.[0-9]++)?(?:[eE][-+]?[0-9]++)?");
    private static final Pattern PIECE = Pattern.compile("[^\"\\\\\0-\037]++|\\\\[\"\\\\/bfnrt]|\\\\u[0-9a-fA-F]{4}");

    /** A number, true, false or null, as it was written. */
    record Literal(String text) {}

    private static final class Malformed extends Exception {
        Malformed() {
            super(null, null, false, false);
        }
    }

    private final String text;
    private int at;

    private StrictJson(String text) {
        this.text = text;
        this.at = text.startsWith("\ufeff") ? 1 : 0;
    }

    /** Empty unless the text is one document, no deeper than Semel reads, that repeats no name in an object. */
    static Optional<Object> parse(String text) {
        StrictJson json = new StrictJson(text);
        try {
            Object value = json.value(0);
            json.take(SPACE);
            return json.at == text.length() ? Optional.of(value) : Optional.empty();
        } catch (Malformed e) {
            return Optional.empty();
        }
    }

    /** A small value, of so few names and scalars that two of them are often alike. */
    static Object any(Fuzz fuzz, int depth) {
        return switch (fuzz.below(depth == 0 ? 2 : 6)) {
            case 0 -> new Literal(fuzz.oneOf("0", "1", "10", "1.0", "-1", "1e1", "true", "false", "null"));
            case 1 -> fuzz.text("a1é\"\n😀", 2);
            case 2 -> fuzz.list(3, () -> any(fuzz, depth - 1));
            default -> {
                Map<String, Object> members = new LinkedHashMap<>();
                fuzz.list(4, () -> fuzz.oneOf("a", "b", "0", "~/"))
                        .forEach(name -> members.put(name, any(fuzz, depth - 1)));
                yield members;
            }
        };
    }

    /** One of the value's many spellings. */
    static String spell(Fuzz fuzz, Object value) {
        String bare;
        if (value instanceof List<?> elements) {
            bare = elements.stream().map(each -> spell(fuzz, each)).collect(Collectors.joining(",", "[", "]"));
        } else if (value instanceof Map<?, ?> members) {
            bare = fuzz.shuffled(List.copyOf(members.keySet())).stream()
                    .map(name -> spell(fuzz, name) + ":" + spell(fuzz, members.get(name)))
                    .collect(Collectors.joining(",", "{", "}"));
        } else if (value instanceof String string) {
            bare = string.chars()
                    .mapToObj(c -> c < ' ' || c == '"' || c == '\\' || c > 0xff || fuzz.oneIn(8)
                            ? "\\u" + Integer.toHexString(0x10000 + c).substring(1)
                            : Character.toString(c))
                    .collect(Collectors.joining("", "\"", "\""));
        } else {
            bare = ((Literal) value).text();
        }
        return fuzz.oneIn(4) ? fuzz.text(" \t\r\n", 1) + bare + fuzz.text(" \n", 1) : bare;
    }

    private Object value(int depth) throws Malformed {
        if (skip('"')) {
            return string();
        }
        if (depth < DEEPEST && skip('[')) {
            List<Object> elements = new ArrayList<>();
            while (!skip(']')) {
                require(elements.isEmpty() || skip(','));
                elements.add(value(depth + 1));
            }
            return elements;
        }
        if (depth < DEEPEST && skip('{')) {
            Map<String, Object> members = new LinkedHashMap<>();
            while (!skip('}')) {
                require((members.isEmpty() || skip(',')) && skip('"'));
                String name = string();
                require(skip(':') && members.put(name, value(depth + 1)) == null);
            }
            return members;
        }
        return new Literal(take(LITERAL));
    }

    private String string() throws Malformed {
        StringBuilder string = new StringBuilder();
        while (!text.startsWith("\"", at)) {
            String piece = take(PIECE);
            if (piece.startsWith("\\u")) {
                string.append((char) Integer.parseInt(piece.substring(2), 16));
            } else if (piece.startsWith("\\")) {
                string.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(piece.charAt(1))));
            } else {
                string.append(piece);
            }
        }
        at++;
        return string.toString();
    }

    private boolean skip(char mark) throws Malformed {
        take(SPACE);
        boolean there = at < text.length() && text.charAt(at) == mark;
        at += there ? 1 : 0;
        return there;
    }

    private String take(Pattern pattern) throws Malformed {
        Matcher matcher = pattern.matcher(text).region(at, text.length());
        require(matcher.lookingAt());
        at = matcher.end();
        return matcher.group();
    }

    private static void require(boolean condition) throws Malformed {
        if (!condition) {
            throw new Malformed();
        }
    }
}
