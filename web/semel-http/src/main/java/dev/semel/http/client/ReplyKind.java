package dev.semel.http.client;

import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.recording.StatusRules;
import java.util.Locale;
import java.util.Optional;

/** What an answer says about the one try that it answers. {@link RetryingCall} weighs that against the earlier tries. */
enum ReplyKind {
    /** The request was carried out. */
    DONE,
    /** This try took no effect, and the server may have recorded that as the key's outcome. */
    REJECTED,
    /** This try was turned away before the key's outcome was looked at, and another would be too. */
    REFUSED,
    /** This try took no effect, and a later one may. */
    RETRY_LATER,
    /** The request may have taken effect, and a later try may tell. */
    UNKNOWN_FOR_NOW,
    /** The request may have taken effect, and no later try will tell. */
    UNKNOWN_FOR_EVER;

    /** The meaning of an answer that the server made for this try. */
    static ReplyKind ofFresh(Reply reply, boolean keyed) {
        return refusalIn(reply).map(ReplyKind::ofRefusal).orElseGet(() -> ofStatus(reply, keyed));
    }

    private static ReplyKind ofRefusal(Problem refusal) {
        return switch (refusal) {
            case KEY_MISSING, KEY_INVALID, KEY_NOT_FOUND, KEY_REUSED, REQUEST_INVALID, REQUEST_TOO_LARGE -> REFUSED;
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
            // Under a key this is how servers say "in progress". A real conflict comes back replayed next time.
            case 409 -> keyed ? UNKNOWN_FOR_NOW : REJECTED;
            // The body that is missing could have been one of the two refusals that mean "it may be done".
            case 410, 422 -> keyed && !reply.isComplete() ? UNKNOWN_FOR_NOW : REJECTED;
            case 503 -> reply.headers().firstValue("Retry-After").isPresent() ? RETRY_LATER : UNKNOWN_FOR_NOW;
            default -> status >= 400 && ofFinal(status) == UNKNOWN_FOR_EVER ? UNKNOWN_FOR_NOW : ofFinal(status);
        };
    }

    /** The meaning of a status that is the last word on a request, as a replayed one is. */
    static ReplyKind ofFinal(int status) {
        if (StatusRules.isAmbiguous(status)) {
            return UNKNOWN_FOR_EVER;
        }
        return switch (status) {
            case 303, 304 -> DONE;
            // Sent both after a form was accepted and to ask for a login.
            case 302 -> UNKNOWN_FOR_EVER;
            case 501, 505 -> REJECTED;
            // An error after the bank said yes looks like any other 5xx.
            default -> status < 200 || status >= 500 ? UNKNOWN_FOR_EVER : status < 300 ? DONE : REJECTED;
        };
    }

    /** The first answer that a {@code response-not-stored} refusal stands for, if it is one and names the status. */
    static Optional<Reply> firstReplyOf(Reply reply) {
        if (!refusalIn(reply).equals(Optional.of(Problem.RESPONSE_NOT_STORED))) {
            return Optional.empty();
        }
        return Optional.of(reply.member(Problem.FIRST_STATUS))
                .filter(status -> status.matches("[2-5][0-9][0-9]"))
                .map(status -> reply.asFirstAnswer(Integer.parseInt(status)));
    }

    private static Optional<Problem> refusalIn(Reply reply) {
        return problemCode(reply).isEmpty() ? Optional.empty() : Problem.find(reply.member("type"), reply.status());
    }

    /** The code of an RFC 9457 problem, if it is a plain word that is safe to log; else the empty string. */
    static String problemCode(Reply reply) {
        String type = reply.headers().firstValue("Content-Type").orElse("").toLowerCase(Locale.ROOT);
        String code = type.startsWith(Problem.MEDIA_TYPE) ? reply.member("code") : "";
        return code.matches("[\\w-]{1,40}") ? code : "";
    }
}
