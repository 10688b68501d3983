package dev.semel.http.internal.admission;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import java.util.Optional;

/**
 * The reference of an HTTP record, such as {@code POST /payments}. It also says whether the request's rules keep
 * response bodies out of the store, because whoever resolves the record by hand may not have those rules.
 */
public final class RecordReference {
    private static final int MAX_LENGTH = 200;

    /** Part of the stored format. A path has no spaces, so none can end like this. */
    private static final String NO_BODY = " (body not stored)";

    private RecordReference() {}

    static String of(Request request, HttpRules rules) {
        return of(request, rules.storesBody() ? "" : NO_BODY);
    }

    /** Returns the reference of a record that never holds a response. */
    public static String of(Request request) {
        return of(request, "");
    }

    private static String of(Request request, String mark) {
        String line = request.toString();
        return line.substring(0, Math.min(line.length(), MAX_LENGTH - mark.length())) + mark;
    }

    /** Returns the method and path that a reference names, with no headers. Empty if it is not an HTTP request's. */
    public static Optional<Request> requestOf(String reference) {
        String[] words = reference.split(" ", 3);
        return words.length > 1 && words[1].startsWith("/")
                ? Optional.of(new Request(words[0], words[1], null, Headers.NONE))
                : Optional.empty();
    }

    /** Returns whether the path may be longer than the part of it that the reference holds. */
    public static boolean mayBeCut(String reference) {
        return reference.length() >= MAX_LENGTH;
    }

    /** Returns whether the record with this reference may hold a response's body. */
    public static boolean storesBody(String reference) {
        return !reference.endsWith(NO_BODY);
    }
}
