package dev.semel.http.client;

import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Cancels the key of a call that would end unknown. A cancellation is safe to repeat, so it is sent until the key is
 * cancelled, its request has completed, or the time is up.
 *
 * @param schedule has the time for cancelling as its deadline
 */
record KeyCanceller(SemelRoutes routes, Transport transport, KeyHeaderField keyHeader, RetrySchedule schedule) {

    /** What became of a key. */
    sealed interface Finding {}

    /** No try has taken effect, and none can. */
    record Cancelled() implements Finding {}

    /** @param withoutBody the status of the recorded answer, or null if the server has none */
    record Completed(@Nullable Reply withoutBody) implements Finding {}

    /** @param why a clause for the result's explanation */
    record Undecided(String why) implements Finding {}

    Finding cancel(HttpRequest request, String key, RetrySchedule.Run run) throws InterruptedException {
        HttpRequest cancel = routes.cancel(request, key, keyHeader.toString()).orElse(null);
        if (cancel == null) {
            return new Undecided("the route for cancelling is under another path than the request");
        }
        while (true) {
            Reply reply = transport.send(cancel, run.timeout()).reply();
            String state = reply != null && reply.status() == 200 ? reply.member("state") : "";
            if (state.equals("cancelled")) {
                return new Cancelled();
            }
            if (reply != null && state.equals("completed")) {
                return new Completed(ReplyKind.withStatusIn(reply, "status").orElse(null));
            }
            boolean open = state.equals("running") || state.equals("in-doubt");
            Duration retryAfter = reply == null ? Duration.ZERO : RetryAfter.in(reply.headers(), Instant.now());
            if (!(open || mayPass(reply)) || !run.pause(retryAfter)) {
                return new Undecided(open ? "the request was still " + state.replace('-', ' ') : describe(reply));
            }
        }
    }

    /** Returns whether the same cancellation may get a better answer later. */
    private static boolean mayPass(@Nullable Reply reply) {
        if (reply == null || !reply.isComplete()) {
            return true;
        }
        ReplyKind kind = ReplyKind.ofFresh(reply, false);
        return kind == ReplyKind.RETRY_LATER || kind == ReplyKind.UNKNOWN_FOR_NOW;
    }

    private static String describe(@Nullable Reply reply) {
        return reply == null ? "no answer came" : "the answer was " + ReplyKind.describe(reply);
    }
}
