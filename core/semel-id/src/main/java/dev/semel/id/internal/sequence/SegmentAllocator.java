package dev.semel.id.internal.sequence;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.semel.id.IdException;
import dev.semel.id.internal.Deadline;
import dev.semel.id.internal.IdErrors;
import dev.semel.id.internal.sequence.SequenceCounter.NumberRange;
import dev.semel.internal.Causes;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Shares a counter's allocations among threads, first come first served.
 *
 * <p>A caller draws <em>tickets</em>, which count up from 0. Each segment serves the next range of tickets and links
 * to its successor. A fetch always covers the tickets already drawn, so whatever the size of the segments and the
 * number of threads, a call waits for at most the current fetch and the next one. A fetch of only those tickets is
 * sent after their calls began, which is all that strict order needs.
 */
public final class SegmentAllocator {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

    private final SequenceCounter counter;
    private final SegmentSizes sizes;
    private final Duration maxWait;
    private final AtomicLong tickets = new AtomicLong();
    private final AtomicReference<Segment> current;

    public SegmentAllocator(SequenceCounter counter, SegmentSizes sizes, Duration maxWait) {
        this.counter = counter;
        this.sizes = sizes;
        this.maxWait = maxWait;
        this.current = new AtomicReference<>(new Segment(0, 0, 0, 0, System.nanoTime(), new AtomicReference<>()));
    }

    /** Takes from 1 to {@code wanted} consecutive numbers. */
    public NumberRange take(long wanted) {
        // Read before the tickets are drawn, so that their segment is this one or a later one.
        Segment segment = requireNonNull(current.get());
        long count = wanted == 1 ? 1 : Math.max(1, Math.min(wanted, segment.endTicket - tickets.get()));
        long ticket = tickets.getAndAdd(count);
        if (ticket >= segment.endTicket) {
            segment = awaitSegmentOf(ticket, segment);
        }
        long offset = ticket - segment.firstTicket;
        if (sizes.fetchesAhead() && offset + count > segment.size() / 10) {
            fetchSuccessor(segment);
        }
        return new NumberRange(segment.firstNumber + offset, Math.min(count, segment.size() - offset));
    }

    /** Returns the first number of the newest segment in use. */
    public long floor() {
        return requireNonNull(current.get()).firstNumber;
    }

    private Segment awaitSegmentOf(long ticket, Segment from) {
        Deadline deadline = Deadline.after(maxWait);
        Segment segment = from;
        while (ticket >= segment.endTicket) {
            Segment successor = awaitSuccessor(segment, deadline);
            current.compareAndSet(segment, successor);
            segment = successor;
        }
        return segment;
    }

    private Segment awaitSuccessor(Segment segment, Deadline deadline) {
        while (true) {
            try {
                return fetchSuccessor(segment).get(deadline.nanosLeft(), NANOSECONDS);
            } catch (ExecutionException e) {
                IdException refusal = IdErrors.from(Causes.causeOrSelf(e));
                if (refusal.reason() != IdException.Reason.STORE_UNAVAILABLE) {
                    throw refusal;
                }
                deadline.pause(RETRY_PAUSE);
                if (deadline.hasPassed()) {
                    throw refusal;
                }
            } catch (TimeoutException e) {
                throw IdErrors.storeTooSlow();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw IdErrors.interrupted();
            }
        }
    }

    /** Starts the fetch unless it has succeeded, is in progress or has only just failed. */
    private CompletableFuture<Segment> fetchSuccessor(Segment segment) {
        while (true) {
            Fetch known = segment.successor.get();
            if (known != null && !known.isDueAgain()) {
                return known.result;
            }
            Fetch fetch = new Fetch(new CompletableFuture<>(), Deadline.after(RETRY_PAUSE));
            if (segment.successor.compareAndSet(known, fetch)) {
                start(segment, fetch.result);
                return fetch.result;
            }
        }
    }

    private void start(Segment last, CompletableFuture<Segment> result) {
        long drawn = tickets.get();
        long now = System.nanoTime();
        long ahead = sizes.after(last.size(), drawn - last.drawnAtFetch, now - last.fetchedAt);
        counter.allocate(Math.max(ahead, drawn - last.endTicket)).whenComplete((numbers, failure) -> {
            if (failure == null) {
                long end = last.endTicket + numbers.size();
                result.complete(new Segment(last.endTicket, end, numbers.first(), drawn, now, new AtomicReference<>()));
            } else {
                result.completeExceptionally(failure);
            }
        });
    }

    private record Fetch(CompletableFuture<Segment> result, Deadline retryAt) {
        boolean isDueAgain() {
            return result.isCompletedExceptionally() && retryAt.hasPassed();
        }
    }

    /** The tickets from {@code firstTicket} up to, but not including, {@code endTicket}. */
    private record Segment(
            long firstTicket,
            long endTicket,
            long firstNumber,
            long drawnAtFetch,
            long fetchedAt,
            AtomicReference<@Nullable Fetch> successor) {
        long size() {
            return endTicket - firstTicket;
        }
    }
}
