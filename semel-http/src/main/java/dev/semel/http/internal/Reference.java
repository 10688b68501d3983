package dev.semel.http.internal;

import dev.semel.http.HttpRules;

/**
 * The reference of an HTTP record, such as {@code POST /payments}. It also says whether the request's rules keep
 * response bodies out of the store, because whoever resolves the record by hand may not have those rules.
 */
public final class Reference {
    private static final int MAX_LENGTH = 200;

    /** Part of the stored format. A path has no spaces, so none can end like this. */
    private static final String NO_BODY = " (body not stored)";

    private Reference() {}

    static String of(Request request, HttpRules rules) {
        String line = request.toString();
        String mark = rules.storesBody() ? "" : NO_BODY;
        return line.substring(0, Math.min(line.length(), MAX_LENGTH - mark.length())) + mark;
    }

    /** Whether the record with this reference may hold a response's body. */
    public static boolean storesBody(String reference) {
        return !reference.endsWith(NO_BODY);
    }
}
