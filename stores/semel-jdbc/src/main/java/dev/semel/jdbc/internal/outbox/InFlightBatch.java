package dev.semel.jdbc.internal.outbox;

import dev.semel.internal.Causes;
import dev.semel.jdbc.Publisher;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A batch of rows that was given to a publisher at {@code sentAtNanos}, with the broker's answer for each row. */
record InFlightBatch(List<Long> seqs, List<CompletableFuture<@Nullable Void>> answers, long sentAtNanos) {
    static final InFlightBatch EMPTY = new InFlightBatch(List.of(), List.of(), 0);

    private static final long CHECK_INTERVAL_MILLIS = 50;

    /** The content of a {@link Publisher.Unsendable}, by which refused rows are grouped. */
    record Refusal(String reason, boolean temporary) {
        static Refusal of(Publisher.Unsendable e) {
            return new Refusal(String.valueOf(e.getMessage()), e.isTemporary());
        }
    }

    /**
     * What happened to the rows.
     *
     * @param refused the rows to block
     * @param failure why some other row must be sent again, or null if none must
     */
    record Outcome(
            List<Long> sent,
            Map<Refusal, List<Long>> refused,
            @Nullable String failure) {
        boolean allSent() {
            return refused.isEmpty() && failure == null;
        }
    }

    boolean isEmpty() {
        return seqs.isEmpty();
    }

    /** Waits until the broker has answered for every row, the timeout has passed, or {@code keepWaiting} is false. */
    Outcome await(Duration timeout, BooleanSupplier keepWaiting) throws InterruptedException {
        CountDownLatch unanswered = new CountDownLatch(1);
        CompletableFuture.allOf(
                        answers.stream().filter(answer -> !answer.isDone()).toArray(CompletableFuture<?>[]::new))
                .whenComplete((sent, failure) -> unanswered.countDown());
        boolean waiting = true;
        while (waiting) {
            waiting = !unanswered.await(CHECK_INTERVAL_MILLIS, TimeUnit.MILLISECONDS)
                    && System.nanoTime() - sentAtNanos < timeout.toNanos()
                    && keepWaiting.getAsBoolean();
        }
        List<Long> sent = new ArrayList<>();
        Map<Refusal, List<Long>> refused = new LinkedHashMap<>();
        String firstFailure = null;
        for (int i = 0; i < seqs.size(); i++) {
            CompletableFuture<@Nullable Void> answer = answers.get(i);
            if (!answer.isDone()) {
                firstFailure = firstFailure == null ? "The broker has not answered" : firstFailure;
                continue;
            }
            if (!answer.isCompletedExceptionally()) {
                sent.add(seqs.get(i));
                continue;
            }
            Throwable failure =
                    Causes.unwrap(answer.handle((none, thrown) -> thrown).join());
            if (failure instanceof Publisher.Unsendable e) {
                refused.computeIfAbsent(Refusal.of(e), refusal -> new ArrayList<>())
                        .add(seqs.get(i));
            } else if (firstFailure == null) {
                firstFailure = failure.toString();
            }
        }
        return new Outcome(sent, refused, firstFailure);
    }
}
