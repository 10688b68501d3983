package dev.semel.torture.node;

import dev.semel.id.IdException;
import dev.semel.id.Sequence;
import dev.semel.id.Snowflake;
import dev.semel.id.SnowflakeLayout;
import dev.semel.store.Store;
import java.time.Clock;
import java.util.StringJoiner;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** The {@code ids} scenario: each order is answered with some IDs, in the order in which one thread drew them. */
final class Ids implements Service {
    private final LongSupplier snowflake;
    private final LongSupplier sequence;
    private final LongSupplier strict;
    private final Executor snowflakeThreads = Executors.newFixedThreadPool(2);
    private final Executor sequenceThreads = Executors.newFixedThreadPool(6);

    private Ids(LongSupplier snowflake, LongSupplier sequence, LongSupplier strict) {
        this.snowflake = snowflake;
        this.sequence = sequence;
        this.strict = strict;
    }

    /** The layout has few IDs a millisecond, so that two holders of one slot would almost surely collide. */
    static Ids leased(Setup setup, Store store) {
        Snowflake snowflake = Node.retryUntilStoreIsUp(() -> Snowflake.builder(store)
                .layout(SnowflakeLayout.javaScript())
                .clock(Clock.offset(Clock.systemUTC(), setup.skew()))
                .lease(Timing.LEASE)
                .maxWait(Timing.STORE_TIMEOUT)
                .build());
        Sequence sequence = Node.retryUntilStoreIsUp(() -> Sequence.builder(store, "segments")
                .segmentSize(50, 1_000)
                .maxWait(Timing.STORE_TIMEOUT)
                .build());
        Sequence strict = Node.retryUntilStoreIsUp(() -> Sequence.builder(store, "strict")
                .strict()
                .maxWait(Timing.STORE_TIMEOUT)
                .build());
        return new Ids(snowflake::next, sequence::next, strict::next);
    }

    /** Without Semel: each node counts on from its clock's time, as if it were the only one. */
    static Ids unprotected() {
        AtomicLong last = new AtomicLong();
        LongSupplier next = () -> last.updateAndGet(id -> Math.max(id + 1, System.currentTimeMillis() << 7));
        return new Ids(next, next, next);
    }

    @Override
    public void accept(Request request) {
        switch (request.kind()) {
            case SNOWFLAKE -> snowflakeThreads.execute(() -> request.answer(draw(snowflake, 64)));
            case SEQUENCE -> sequenceThreads.execute(() -> request.answer(draw(sequence, 16)));
            default -> sequenceThreads.execute(() -> request.answer(draw(strict, 1)));
        }
    }

    private static Answer draw(LongSupplier generator, int count) {
        try {
            StringJoiner ids = new StringJoiner("+");
            for (int i = 0; i < count; i++) {
                ids.add(Long.toString(generator.getAsLong()));
            }
            return Answer.done(ids.toString());
        } catch (IdException e) {
            return switch (e.reason()) {
                case STORE_UNAVAILABLE, NO_FREE_SLOT, CLOCK_BEHIND ->
                    Answer.tryAgain(e.reason().name());
                default -> new Answer(Answer.Status.UNEXPECTED, e.reason().name());
            };
        }
    }
}
