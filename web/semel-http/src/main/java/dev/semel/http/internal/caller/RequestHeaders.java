package dev.semel.http.internal.caller;

import java.util.Locale;

/** Tells which headers may say what is being asked for, where a handler is given all of them. */
public final class RequestHeaders {
    private RequestHeaders() {}

    /** False for the headers that change between honest tries, and for those that are sure only to authenticate. */
    public static boolean mayBePartOfRequest(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        HeaderRole role = KnownHeaders.roleOf(lower);
        return role == HeaderRole.REQUEST
                || (role == HeaderRole.IDENTITY
                        && !lower.endsWith("authorization")
                        && KnownHeaders.subjectHeaderOf(lower) == null);
    }
}
