package dev.semel.servlet.internal.form;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Identifies one visit to a page with forms, in that page's address. A browser's history always keeps the address, and
 * the page's tokens are derived from this ID, so the Back button finds them even without a cache.
 *
 * <p>It is 18 bytes in URL-safe Base64: the second at which the tokens expire (5), a random number (10), and a hash of
 * those and the user (3). It is neither secret nor signed: each token is signed for whoever fetches the page.
 */
public record PageId(String text) {
    static final String PARAMETER = "_semel_page";

    private static final int EXPIRY_BYTES = 5;
    private static final int RANDOM_BYTES = 10;
    private static final int USER_BYTES = 3;
    private static final Pattern IN_QUERY = Pattern.compile("(?:^|&)" + PARAMETER + "=([-_0-9A-Za-z]{24})(?=&|$)");

    public static PageId create(long expiry, String user) {
        byte[] start = ByteBuffer.allocate(Long.BYTES + RANDOM_BYTES)
                .putLong(expiry)
                .put(TokenSigner.random(RANDOM_BYTES))
                .array();
        return of(Arrays.copyOfRange(start, Long.BYTES - EXPIRY_BYTES, start.length), user);
    }

    static Optional<PageId> in(@Nullable String query) {
        Matcher found = IN_QUERY.matcher(query == null ? "" : query);
        return found.find() ? Optional.of(new PageId(found.group(1))) : Optional.empty();
    }

    /** Returns the query without the ID, or null if nothing is left. */
    static @Nullable String removeFrom(@Nullable String query) {
        if (query == null || in(query).isEmpty()) {
            return query;
        }
        String rest = IN_QUERY.matcher(query).replaceAll("");
        rest = rest.startsWith("&") && !query.startsWith("&") ? rest.substring(1) : rest;
        return rest.isEmpty() ? null : rest;
    }

    /** Adds this ID to a query that has none. */
    public String addTo(@Nullable String query) {
        return (query == null || query.isEmpty() ? "" : query + "&") + PARAMETER + "=" + text;
    }

    /** Returns the epoch second at which the page's tokens expire. */
    long expiry() {
        return ByteBuffer.wrap(start()).getLong() >>> (Byte.SIZE * (Long.BYTES - EXPIRY_BYTES));
    }

    /** Returns whether the page was first shown to this user. That selects a cookie, and authenticates nobody. */
    boolean wasMadeFor(String user) {
        return equals(of(start(), user));
    }

    private byte[] start() {
        return Arrays.copyOf(Base64.getUrlDecoder().decode(text), EXPIRY_BYTES + RANDOM_BYTES);
    }

    private static PageId of(byte[] start, String user) {
        String head = Base64.getUrlEncoder().encodeToString(start);
        return new PageId(
                head + Base64.getUrlEncoder().encodeToString(TokenSigner.hash(List.of(head, user), USER_BYTES)));
    }
}
