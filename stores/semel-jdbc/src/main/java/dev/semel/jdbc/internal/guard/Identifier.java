package dev.semel.jdbc.internal.guard;

import java.util.Objects;
import java.util.regex.Pattern;

/**
 * The name of a schema, table or column, which is safe to put in SQL.
 *
 * @param exact whether it was given in double quotes, and so keeps its case in every database
 */
public record Identifier(String name, boolean exact) {
    /** Some databases truncate a name after 63 bytes, which could turn it into another name. */
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]{0,62}");

    private static final int MAX_SHOWN_CHARS = 80;

    public static Identifier of(String given) {
        Objects.requireNonNull(given, "name");
        boolean exact = given.length() > 2 && given.startsWith("\"") && given.endsWith("\"");
        String name = exact ? given.substring(1, given.length() - 1) : given;
        if (!NAME.matcher(name).matches()) {
            String shown = given.substring(0, Math.min(given.length(), MAX_SHOWN_CHARS))
                    .replaceAll("[^ -~]", "?");
            throw new IllegalArgumentException("The name of a table or column is 1 to 63 ASCII letters, digits and"
                    + " underscores, and does not start with a digit. This is not one: " + shown);
        }
        return new Identifier(name, exact);
    }

    /** Most databases ignore the case of a column's name, so two that differ only in case count as one. */
    public boolean isSameAs(Identifier other) {
        return name.equalsIgnoreCase(other.name);
    }

    @Override
    public String toString() {
        return name;
    }
}
