package dev.semel.spring.internal.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Sha256;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Who a request came from when it reached its handler. It is stored with the response, so its text must not change.
 *
 * @param dispatch the name of the dispatcher type by which the handler was reached
 * @param identity a digest of the caller and the tenant
 * @param authorities a digest of each authority, or a single one of them all if there are more than 1,000
 */
record ReplayNote(String dispatch, String identity, List<String> authorities) {
    private static final int MAX_AUTHORITIES = 1_000;
    private static final int IDENTITY_BYTES = 15;
    private static final int AUTHORITY_BYTES = 9;

    static ReplayNote of(String dispatch, String identity, Set<String> authorities) {
        Set<String> noted = new TreeSet<>(authorities);
        return new ReplayNote(
                dispatch,
                digest(identity, IDENTITY_BYTES),
                (noted.size() > MAX_AUTHORITIES ? Set.of(String.join("\n", noted)) : noted)
                        .stream().map(name -> digest(name, AUTHORITY_BYTES)).toList());
    }

    /** Reads {@link #text}. Any other text gives a note that no request matches. */
    static ReplayNote read(String text) {
        List<String> words = List.of(text.split(" ", -1));
        return words.size() < 2
                ? new ReplayNote("", "", List.of())
                : new ReplayNote(words.get(0), words.get(1), words.subList(2, words.size()));
    }

    String text() {
        return (dispatch + " " + identity + " " + String.join(" ", authorities)).strip();
    }

    boolean isFrom(String other) {
        return identity.equals(digest(other, IDENTITY_BYTES));
    }

    /** Returns whether the user still has all the noted authorities. */
    boolean isCoveredBy(Set<String> held) {
        Set<String> names = new TreeSet<>(held);
        names.add(String.join("\n", names));
        return names.stream()
                .map(name -> digest(name, AUTHORITY_BYTES))
                .collect(Collectors.toSet())
                .containsAll(authorities);
    }

    private static String digest(String text, int bytes) {
        byte[] digest = Sha256.of(text.getBytes(UTF_8));
        return Base64.getUrlEncoder().encodeToString(Arrays.copyOf(digest, bytes));
    }
}
