package dev.semel.http.internal.caller;

/** What a request's header says about who is calling. */
enum HeaderRole {
    /** It may say who is calling, so a retry must repeat it. Every header that is not known has this role. */
    IDENTITY,

    /** It may change between the tries of one request, and never says who is calling. */
    INCIDENTAL,

    /** A signature or nonce. It changes with each try, so it counts only if there is no other credential. */
    SIGNATURE,

    /** It is part of the request and not of the caller, so it belongs to the fingerprint. */
    REQUEST,

    /** It names the host that the client asked for. */
    HOST,

    /** RFC 7239's {@code Forwarded}, of which only the host counts. */
    FORWARDED,

    /** The target before a proxy rewrote it, of which only the part that the proxy removed counts. */
    ORIGINAL_TARGET,

    /** It holds cookies, each of which is judged by its own name. */
    COOKIE
}
