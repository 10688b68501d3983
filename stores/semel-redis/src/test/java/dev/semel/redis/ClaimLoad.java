package dev.semel.redis;

import static dev.semel.redis.Fixtures.eventually;
import static dev.semel.redis.Fixtures.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.Write;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Claims new records without a break, and remembers those that the store acknowledged. Work would start on each. */
final class ClaimLoad implements AutoCloseable {
    private final Queue<Write> acknowledged = new ConcurrentLinkedQueue<>();
    private final RedisStore store;
    private final List<Thread> callers;
    private volatile boolean stopped;

    ClaimLoad(RedisStore store, Supplier<Write> claims) {
        this.store = store;
        callers = Stream.generate(() -> new Thread(() -> call(claims))).limit(4).toList();
        callers.forEach(Thread::start);
    }

    /** Waits until the store has acknowledged more claims than can be under way. */
    void awaitMore() {
        int before = acknowledged.size();
        eventually(() -> assertThat(acknowledged.size()).isGreaterThan(before + 20));
    }

    /** Stops, and counts the acknowledged claims that the store does not have. */
    long lost() {
        close();
        AtomicLong lost = new AtomicLong();
        eventually(() -> lost.set(acknowledged.stream().map(claim -> store.read(claim.id())).toList().stream()
                .filter(read -> get(read).isEmpty())
                .count()));
        return lost.get();
    }

    @Override
    public void close() {
        stopped = true;
        eventually(() -> assertThat(callers).noneMatch(Thread::isAlive));
    }

    private void call(Supplier<Write> claims) {
        while (!stopped) {
            Write claim = claims.get();
            try {
                get(store.claim(claim));
                acknowledged.add(claim);
            } catch (CompletionException refused) {
                // No work starts on it, so it may be lost.
            }
            LockSupport.parkNanos(5_000_000);
        }
    }
}
