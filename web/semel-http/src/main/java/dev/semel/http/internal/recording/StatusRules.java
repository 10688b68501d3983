package dev.semel.http.internal.recording;

import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.message.Response;

/** What a response's status says about the request's effect, for every adapter. */
public record StatusRules(HttpRules rules) {
    /**
     * Returns whether the status means, under any settings, that someone stopped waiting while the handler may still be
     * running. Frameworks answer 408 when a handler times out, proxies 499 for a cancelled call, and CDNs use the
     * unassigned 5xx codes, such as 524. Semel's own {@code request-timeout} is recognized by its problem type instead.
     */
    public static boolean isAmbiguous(int status) {
        return status == 408 || status == 499 || (status >= 512 && status <= 599);
    }

    /** Returns whether the service says that it did not carry out the request. */
    boolean isDeclined(Response response) {
        boolean asksToWait = response.status() == 503 && response.headers().first("Retry-After") != null;
        return rules.declinedStatuses().contains(response.status()) || (asksToWait && rules.declinesWithRetryAfter());
    }

    /** Returns whether the status leaves the outcome unknown. */
    boolean isDoubtful(int status) {
        return rules.doubtfulStatuses().contains(status) || !StoredResponse.isFinalStatus(status);
    }

    /** Does the same for a status that came from an exception. It does not say how far the handler had got. */
    boolean isDoubtfulAfterException(int status, boolean handlerRan) {
        boolean declined = rules.declinedStatuses().contains(status) || status == 503;
        return declined ? handlerRan : status >= 500 || rules.doubtfulStatuses().contains(status);
    }

    /** Returns whether the status rolls back a transaction. A form's declined status is stored like any other. */
    boolean rollsBack(int status, boolean form) {
        return status >= 500
                || isAmbiguous(status)
                || (!form && rules.declinedStatuses().contains(status));
    }
}
