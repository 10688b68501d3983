package dev.semel.http.client;

import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call: the tries of one request, and the decision of how it ends.
 *
 * <p>The decision depends on {@link #mayHaveHappened}. It is set when a try may have reached the server and got no
 * final answer. It is never cleared, because that try may still arrive. From then on, a refused connection, a 401 or a
 * 429 is only about a later try, and the call ends unknown. The call can still fail, but only on an answer that is
 * recorded under the key, because all tries with that key share that answer.
 *
 * <p>A key that the caller supplied may have been sent by an earlier call, or before a crash. So the same holds for it
 * from the start, except that the status query is not asked about tries that this call does not know of.
 *
 * <p>A cancellation is such a recorded answer too, so a call that would end unknown can end by cancelling its key.
 */
final class RetryingCall {
    private final HttpRequest request;
    private final @Nullable String key;
    private final MethodKind method;
    private final Transport transport;
    private final @Nullable StatusQuery statusQuery;
    private final @Nullable KeyCanceller canceller;

    private RetrySchedule.Run schedule;
    private boolean keyIsNew = true;
    private boolean mayHaveHappened;
    private boolean keyMayBeUsed;
    private boolean sentBefore;
    private boolean askedToConfirm;
    private int tries;
    private Duration retryAfter = Duration.ZERO;
    private String lastEvent = "nothing was sent";
    private @Nullable Reply lastReply;
    private @Nullable Throwable lastError;

    /** A write's success whose body was cut off. The call retries to get the body, but succeeds in any case. */
    private @Nullable Reply successWithoutBody;

    RetryingCall(
            HttpRequest request,
            @Nullable String key,
            Transport transport,
            RetrySchedule.Run schedule,
            @Nullable StatusQuery statusQuery,
            @Nullable KeyCanceller canceller) {
        this.request = request;
        this.key = key;
        this.method = MethodKind.of(request);
        this.transport = transport;
        this.schedule = schedule;
        this.statusQuery = statusQuery;
        this.canceller = canceller;
    }

    Result resume() {
        keyIsNew = false;
        sentBefore = true;
        markMayHaveHappened();
        return start();
    }

    Result startWithCallersKey() {
        keyIsNew = false;
        keyMayBeUsed = method != MethodKind.READ;
        return start();
    }

    Result start() {
        try {
            Result result = retry();
            boolean recorded = lastReply != null && lastReply.isReplayed();
            return result instanceof Result.Unknown && !recorded && key != null && canceller != null
                    ? cancel(canceller, key)
                    : result;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return giveUp("the thread was interrupted");
        }
    }

    private Result retry() throws InterruptedException {
        while (true) {
            Result result = askThenSend();
            if (result != null) {
                return result;
            }
            if (!maySend() && !mustAsk()) {
                return stopSending();
            }
            if (!schedule.pause(retryAfter)) {
                return giveUp("the deadline leaves no time for another try");
            }
            retryAfter = Duration.ZERO;
        }
    }

    private Result cancel(KeyCanceller canceller, String key) throws InterruptedException {
        schedule = canceller.schedule().begin();
        retryAfter = Duration.ZERO;
        KeyCanceller.Finding finding = canceller.cancel(request, key, schedule);
        if (finding instanceof KeyCanceller.Undecided undecided) {
            return giveUp("the key could not be cancelled: " + undecided.why());
        }
        if (finding instanceof KeyCanceller.Completed completed) {
            return fetch(completed.withoutBody());
        }
        return new Result.Failure(key, tries, lastEvent + ", and then the key was cancelled", lastReply, lastError);
    }

    /**
     * Fetches the recorded answer. Without it, the record's status will do for a key that this call made. Any other key
     * may have been used for another request, which only a resend can show.
     */
    private Result fetch(@Nullable Reply withoutBody) throws InterruptedException {
        Result result = maySend() ? retry() : giveUp("no more tries are allowed");
        return result instanceof Result.Unknown && keyIsNew && withoutBody != null
                ? endWithRecorded(withoutBody)
                : result;
    }

    /** Asks the status query if needed, then sends if allowed. It and the methods below return null to continue. */
    private @Nullable Result askThenSend() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        if (mustAsk()) {
            StatusQuery.Answer answer = ask(Objects.requireNonNull(statusQuery));
            if (answer.reply().isPresent()) {
                return endWithRecorded(answer.reply().get());
            }
            if (!answer.allowsSending() || !schedule.hasTimeForATry()) {
                return null;
            }
        }
        return maySend() ? send() : stopSending();
    }

    private boolean mustAsk() {
        return statusQuery != null && mayHaveHappened;
    }

    private boolean maySend() {
        return tries < schedule.maxTries() && (isRepeatable() || !sentBefore);
    }

    private boolean isRepeatable() {
        return key != null || !method.needsKey();
    }

    private StatusQuery.Answer ask(StatusQuery query) throws InterruptedException {
        try {
            StatusQuery.Answer answer = query.ask(new StatusQuery.Question(request, key, schedule.timeout(request)));
            if (!answer.allowsSending()) {
                lastEvent = "the status query had no outcome yet";
            }
            return answer;
        } catch (InterruptedException e) {
            throw e;
        } catch (Exception e) {
            lastError = e;
            lastEvent = "the status query threw " + e.getClass().getSimpleName();
            return StatusQuery.Answer.askAgain();
        }
    }

    private @Nullable Result send() throws InterruptedException {
        tries++;
        sentBefore = true;
        if (Transport.jdkResendsWrites()) {
            markMayHaveHappened();
        }
        Transport.TryResult result;
        try {
            result = transport.send(request, schedule.timeout(request));
        } catch (InterruptedException e) {
            lastEvent = "no answer had come yet";
            markMayHaveHappened();
            throw e;
        }
        Reply reply = result.reply();
        lastError = result.error();
        if (lastError != null) {
            lastEvent = "the last try ended in " + lastError.getClass().getSimpleName();
        }
        if (reply == null) {
            if (!result.notSent()) {
                markMayHaveHappened();
            }
            return result.untrustedServer() ? giveUp("the server's certificate is not trusted") : null;
        }
        if (result.brokeOff() && ReplyKind.ofFinal(reply.status()) == ReplyKind.DONE) {
            markMayHaveHappened();
            successWithoutBody = method == MethodKind.READ ? null : reply;
            return null;
        }
        return evaluate(ReplyKind.firstReplyOf(reply).orElse(reply));
    }

    private @Nullable Result evaluate(Reply reply) {
        if (key != null && reply.isReplayed()) {
            return endWithRecorded(reply);
        }
        remember(reply);
        retryAfter = RetryAfter.in(reply.headers(), Instant.now());
        return switch (ReplyKind.ofFresh(reply, key != null && method != MethodKind.READ)) {
            case DONE -> succeed(reply);
            case REJECTED -> confirm();
            case REFUSED -> giveUp("another try would get the same answer");
            case CANCELLED ->
                key != null && successWithoutBody == null
                        ? new Result.Failure(key, tries, lastEvent, reply, null)
                        : giveUp("another try would get the same answer");
            case RETRY_LATER -> null;
            case UNKNOWN_FOR_NOW -> {
                markMayHaveHappened();
                yield null;
            }
            case UNKNOWN_FOR_EVER -> endUnknown();
        };
    }

    /**
     * Tries once more after a lost try. A rejection may be the application's answer for the key, or a load balancer's
     * 404 in front of a payment that succeeded. Only the application's answer is replayed.
     */
    private @Nullable Result confirm() {
        if (isUncertain() && (key != null || mustAsk()) && !askedToConfirm) {
            askedToConfirm = true;
            return null;
        }
        return giveUp(
                isUncertain() ? "it is not known whether the earlier tries got the same answer" : "that is final");
    }

    /** Ends on the answer that is recorded for the request, which holds for all its tries. */
    private Result endWithRecorded(Reply reply) {
        remember(reply);
        ReplyKind kind = ReplyKind.ofFinal(reply.status());
        if (kind == ReplyKind.DONE) {
            return succeed(reply);
        }
        if (kind == ReplyKind.REJECTED && successWithoutBody == null) {
            return new Result.Failure(key, tries, lastEvent, reply, null);
        }
        return endUnknown();
    }

    private Result succeed(Reply reply) {
        return method == MethodKind.READ && !reply.isComplete()
                ? giveUp("the body is over maxReplyBytes")
                : new Result.Success(key, tries, reply);
    }

    private Result endUnknown() {
        markMayHaveHappened();
        return giveUp("that does not tell whether the request was carried out");
    }

    private Result stopSending() {
        return giveUp(isRepeatable() ? "no more tries are allowed" : "without a key it cannot be sent again");
    }

    private Result giveUp(String reason) {
        if (successWithoutBody != null) {
            return new Result.Success(key, tries, successWithoutBody);
        }
        String explanation = lastEvent + ", and " + reason;
        if (!isUncertain()) {
            return new Result.Failure(key, tries, explanation, lastReply, lastError);
        }
        String doubt =
                mayHaveHappened ? "It may have taken effect." : "An earlier call with this key may have taken effect.";
        return new Result.Unknown(key, tries, explanation + ". " + doubt, request, lastReply, lastError);
    }

    private boolean isUncertain() {
        return mayHaveHappened || keyMayBeUsed;
    }

    private void remember(Reply reply) {
        lastReply = reply;
        lastEvent = "the answer was " + ReplyKind.describe(reply);
    }

    private void markMayHaveHappened() {
        mayHaveHappened = method != MethodKind.READ;
    }
}
