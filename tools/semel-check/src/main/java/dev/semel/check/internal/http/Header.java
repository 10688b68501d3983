package dev.semel.check.internal.http;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** One line of a request's or a response's head. */
public record Header(String name, String value) {
    private static final Pattern TOKEN = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cntrl}&&[^\\t]]");

    /** Checks a header that a user gave. An error does not quote it, because it may be a credential. */
    public static Header checked(String name, String value) {
        if (!isToken(name)) {
            throw new IllegalArgumentException("A header's name must be letters, digits and hyphens, with no space");
        }
        if (CONTROL.matcher(value).find()) {
            throw new IllegalArgumentException("A header's value must be one line, with no control character");
        }
        return new Header(name, value.strip());
    }

    public static boolean isToken(String text) {
        return TOKEN.matcher(text).matches();
    }

    public static Optional<String> find(List<Header> headers, String name) {
        return headers.stream()
                .filter(header -> header.is(name))
                .map(Header::value)
                .findFirst();
    }

    public boolean is(String other) {
        return name.equalsIgnoreCase(other);
    }

    public boolean matches(Pattern names) {
        return names.matcher(name.toLowerCase(Locale.ROOT)).matches();
    }
}
