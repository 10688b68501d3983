package dev.semel.jdbc.internal.sql;

import dev.semel.internal.Sha256;
import dev.semel.store.RecordId;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One store's tables: their names, the statements that use them, and the lock that guards each new record. */
public final class Tables {
    public static final String DEFAULT_PREFIX = "semel_";

    // Lower case, because databases change the case of unquoted names in different ways.
    private static final Pattern PREFIX = Pattern.compile("[a-z][a-z0-9_]{0,39}");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{([a-z, ]+)(?::([^}]+))?}");

    private final DatabaseTraits dialect;
    private final String prefix;
    private final Map<String, String> statements = new ConcurrentHashMap<>();

    public Tables(DatabaseTraits dialect, String prefix) {
        this.dialect = dialect;
        this.prefix = checkPrefix(prefix);
    }

    public static String checkPrefix(String prefix) {
        if (!PREFIX.matcher(prefix).matches()) {
            throw new IllegalArgumentException("A table prefix is 1 to 40 lower-case ASCII letters, digits and"
                    + " underscores, and starts with a letter, like \"" + DEFAULT_PREFIX + "\"");
        }
        return prefix;
    }

    public DatabaseTraits dialect() {
        return dialect;
    }

    public String prefix() {
        return prefix;
    }

    /**
     * Fills in a statement's placeholders: {@code {p}} with the prefix, and those that {@link DatabaseTraits} lists with
     * the dialect's text. Others stay as they are. The result is cached, so the template must be a constant.
     */
    public String sql(String template) {
        String known = statements.get(template);
        return known != null
                ? known
                : statements.computeIfAbsent(
                        template, same -> fill(template).replace("{p}", prefix).strip());
    }

    private String fill(String template) {
        return PLACEHOLDER.matcher(template).replaceAll(found -> {
            String text = dialect.fragments.get(found.group(1));
            String argument = Objects.requireNonNullElse(found.group(2), "");
            return Matcher.quoteReplacement(
                    text == null ? found.group() : fill(text).replace("%s", argument));
        });
    }

    /**
     * Returns the key of a lock that a dialect may hold from inserting this record until the commit. Other writers try
     * that lock first, and so never wait for an uncommitted row. Nodes of different versions must agree on the key.
     */
    public long lockKey(RecordId id) {
        MessageDigest sha256 = Sha256.newDigest();
        sha256.update(prefix.getBytes(StandardCharsets.US_ASCII));
        return ByteBuffer.wrap(sha256.digest(id.bytes())).getLong();
    }
}
