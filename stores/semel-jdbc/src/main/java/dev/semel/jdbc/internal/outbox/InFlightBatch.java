package dev.semel.jdbc.internal.outbox;

import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.Publisher;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One batch of rows that has been handed to a publisher. */
final class InFlightBatch {
    static final InFlightBatch NONE = new InFlightBatch(List.of(), List.of());

    private static final long CHECK_MILLIS = 50;

    /** What is kept of an {@link Publisher.Unsendable}. */
    record Refusal(String reason, boolean passing) {
        static Refusal of(Publisher.Unsendable e) {
            return new Refusal(String.valueOf(e.getMessage()), e.isPassing());
        }
    }

    /**
     * How it ended.
     *
     * @param unsendable the rows to block
     * @param trouble why some other row has to be sent again, if any has
     */
    record Landing(
            List<Long> sent,
            Map<Refusal, List<Long>> unsendable,
            @Nullable String trouble) {
        boolean isClean() {
            return unsendable.isEmpty() && trouble == null;
        }
    }

    private final List<Long> seqs;
    private final List<CompletableFuture<@Nullable Void>> answers;
    private final long startedAt = System.nanoTime();

    private InFlightBatch(List<Long> seqs, List<CompletableFuture<@Nullable Void>> answers) {
        this.seqs = seqs;
        this.answers = answers;
    }

    static InFlightBatch start(Publisher publisher, List<Long> seqs, List<OutboxMessage> messages) {
        return messages.isEmpty() ? NONE : new InFlightBatch(seqs, publisher.send(messages));
    }

    boolean isEmpty() {
        return seqs.isEmpty();
    }

    Set<Long> seqs() {
        return seqs.stream().collect(toSet());
    }

    /** Waits for the broker's answers, while there is time and it is still worth it. */
    Landing land(long timeoutNanos, BooleanSupplier worthWaiting) throws InterruptedException {
        CountDownLatch open = new CountDownLatch(answers.size());
        answers.forEach(answer -> answer.whenComplete((sent, failure) -> open.countDown()));
        boolean waiting = true;
        while (waiting) {
            waiting = !open.await(CHECK_MILLIS, TimeUnit.MILLISECONDS)
                    && System.nanoTime() - startedAt < timeoutNanos
                    && worthWaiting.getAsBoolean();
        }
        List<Long> sent = new ArrayList<>();
        Map<Refusal, List<Long>> unsendable = new LinkedHashMap<>();
        String trouble = null;
        for (int i = 0; i < seqs.size(); i++) {
            CompletableFuture<@Nullable Void> answer = answers.get(i);
            if (!answer.isDone()) {
                trouble = trouble == null ? "The broker has not answered" : trouble;
                continue;
            }
            Throwable failure = failureOf(answer);
            if (failure == null) {
                sent.add(seqs.get(i));
            } else if (failure instanceof Publisher.Unsendable e) {
                unsendable
                        .computeIfAbsent(Refusal.of(e), refusal -> new ArrayList<>())
                        .add(seqs.get(i));
            } else if (trouble == null) {
                trouble = failure.toString();
            }
        }
        return new Landing(sent, unsendable, trouble);
    }

    private static @Nullable Throwable failureOf(CompletableFuture<@Nullable Void> answer) {
        if (!answer.isCompletedExceptionally()) {
            return null;
        }
        Throwable failure = answer.handle((sent, thrown) -> thrown).join();
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }
}
