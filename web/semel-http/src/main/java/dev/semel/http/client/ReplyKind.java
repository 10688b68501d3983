package dev.semel.http.client;

import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.recording.StatusRules;
import java.util.Locale;
import java.util.Optional;

/** What an answer says about one try. {@link RetryingCall} combines that with the earlier tries. */
enum ReplyKind {
    /** The request was carried out. */
    DONE,
    /** This try took no effect, and the server may have recorded that as the key's outcome. */
    REJECTED,
    /** This try was refused before the key's record was read, and another would be too. */
    REFUSED,
    /** The key was cancelled, so no try with it has taken effect or ever will. */
    CANCELLED,
    /** This try took no effect, and a later one may. */
    RETRY_LATER,
    /** The request may have taken effect, and a later try may tell. */
    UNKNOWN_FOR_NOW,
    /** The request may have taken effect, and no later try will tell. */
    UNKNOWN_FOR_EVER;

    /** Classifies an answer that is not a replay. */
    static ReplyKind ofFresh(Reply reply, boolean keyed) {
        return refusalIn(reply).map(ReplyKind::ofRefusal).orElseGet(() -> ofStatus(reply, keyed));
    }

    private static ReplyKind ofRefusal(Problem refusal) {
        return switch (refusal) {
            case KEY_CANCELLED -> CANCELLED;
            case UNDONE, KEY_MISSING, KEY_INVALID, KEY_NOT_FOUND, KEY_REUSED, REQUEST_INVALID, REQUEST_TOO_LARGE ->
                REFUSED;
            case REQUEST_TIMEOUT, UPSTREAM_UNREACHABLE, STORE_UNAVAILABLE, OVERLOADED -> RETRY_LATER;
            case IN_PROGRESS, OUTCOME_UNKNOWN -> UNKNOWN_FOR_NOW;
            case CREDENTIAL_CHANGED, RESPONSE_NOT_STORED -> UNKNOWN_FOR_EVER;
        };
    }

    private static ReplyKind ofStatus(Reply reply, boolean keyed) {
        int status = reply.status();
        return switch (status) {
            case 401, 403, 407 -> REFUSED;
            case 425, 429 -> RETRY_LATER;
            // With a key, servers use 409 for "in progress". A real conflict is replayed on the next try.
            case 409 -> keyed ? UNKNOWN_FOR_NOW : REJECTED;
            // The missing body could have been response-not-stored or credential-changed, so the request may be done.
            case 410, 422 -> keyed && !reply.isComplete() ? UNKNOWN_FOR_NOW : REJECTED;
            case 503 -> reply.headers().firstValue("Retry-After").isPresent() ? RETRY_LATER : UNKNOWN_FOR_NOW;
            default -> status >= 400 && ofFinal(status) == UNKNOWN_FOR_EVER ? UNKNOWN_FOR_NOW : ofFinal(status);
        };
    }

    /** Classifies a status that is final, such as a replayed one. */
    static ReplyKind ofFinal(int status) {
        if (StatusRules.isAmbiguous(status)) {
            return UNKNOWN_FOR_EVER;
        }
        return switch (status) {
            case 303, 304 -> DONE;
            // Sent both after a form was accepted and to ask for a login.
            case 302 -> UNKNOWN_FOR_EVER;
            case 501, 505 -> REJECTED;
            // An error after the side effect looks like any other 5xx.
            default -> status < 200 || status >= 500 ? UNKNOWN_FOR_EVER : status < 300 ? DONE : REJECTED;
        };
    }

    /** Returns the first answer's status and location, if this is a {@code response-not-stored} that names them. */
    static Optional<Reply> firstReplyOf(Reply reply) {
        if (!refusalIn(reply).equals(Optional.of(Problem.RESPONSE_NOT_STORED))) {
            return Optional.empty();
        }
        return withStatusIn(reply, Problem.FIRST_STATUS);
    }

    /** Returns the first answer, without its body, if this member of the reply holds its status. */
    static Optional<Reply> withStatusIn(Reply reply, String member) {
        return Optional.of(reply.member(member))
                .filter(status -> status.matches("[2-5][0-9][0-9]"))
                .map(status -> reply.asFirstAnswer(Integer.parseInt(status)));
    }

    private static Optional<Problem> refusalIn(Reply reply) {
        return problemCode(reply).isEmpty() ? Optional.empty() : Problem.find(reply.member("type"), reply.status());
    }

    /** Returns the status and any problem's code, for a result's explanation. */
    static String describe(Reply reply) {
        String code = problemCode(reply);
        return reply + (code.isEmpty() ? "" : " (" + code + ")");
    }

    /** Returns the code of an RFC 9457 problem, if it is a plain word that is safe to log; else the empty string. */
    private static String problemCode(Reply reply) {
        String type = reply.headers().firstValue("Content-Type").orElse("").toLowerCase(Locale.ROOT);
        String code = type.startsWith(Problem.MEDIA_TYPE) ? reply.member("code") : "";
        return code.matches("[\\w-]{1,40}") ? code : "";
    }
}
