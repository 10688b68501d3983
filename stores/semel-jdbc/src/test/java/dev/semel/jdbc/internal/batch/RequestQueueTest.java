package dev.semel.jdbc.internal.batch;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claim;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.claims;
import static dev.semel.jdbc.Writes.completion;
import static dev.semel.jdbc.Writes.eventually;
import static dev.semel.jdbc.Writes.failureOf;
import static dev.semel.jdbc.Writes.get;
import static dev.semel.jdbc.Writes.getAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.BlockingDataSource;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import dev.semel.store.Write;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What happens to operations that must wait. It is the same on every dialect. */
class RequestQueueTest {
    @AutoClose
    private final Sandbox sandbox = Sandbox.sqlite();

    private final BlockingDataSource source = sandbox.own(new BlockingDataSource(sandbox.pool(2)));

    @Test
    void aFullQueueRefusesNewWorkAtOnceButStillTakesCompletions() {
        Write running = claimed(sandbox.store(), "running");
        JdbcStore store = sandbox.store(source);
        source.block();
        var queued = claims("queued", RequestQueue.MAX_REQUESTS).stream()
                .map(store::claim)
                .toList();

        var oneMore = store.claim(claim("one more")).toCompletableFuture();
        var completion = store.replace(running.stamp(), completion(running));

        assertThat(oneMore).isDone();
        assertThat(failureOf(oneMore).kind()).isEqualTo(Kind.NOT_APPLIED);
        source.open();
        assertThat(getAll(queued)).allMatch(Optional::isEmpty);
        assertThat(get(completion)).isTrue();
    }

    @Test
    void onceOverloadedItRefusesNewWorkAtHalfTheTimeoutUntilItHasCaughtUp() {
        long timeout = Duration.ofHours(1).toNanos();
        RequestQueue queue = new RequestQueue(timeout);
        StoreRequest<?> oldest = new StoreRequest.Claim(claim("oldest"));
        queue.add(oldest);
        eventually().until(() -> System.nanoTime() - oldest.submittedAt > 0);
        StoreRequest<?> completion = new StoreRequest.Replace(0, completion(claim("running")));
        queue.add(completion);
        claims("crowd", RequestBatch.MAX_REQUESTS).forEach(write -> queue.add(new StoreRequest.Claim(write)));
        long late = oldest.submittedAt + timeout;

        assertThat(queue.removeOverdue(late - 1)).isEmpty();
        assertThat(queue.removeOverdue(late))
                .hasSize(1 + RequestBatch.MAX_REQUESTS)
                .doesNotContain(completion);
        queue.add(new StoreRequest.Claim(claim("afterwards")));
        assertThat(queue.removeOverdue(late)).isEmpty();
    }

    @Test
    void theQueueIsBoundedInBytes() {
        JdbcStore store = sandbox.store(source);
        source.block();
        Write large = completion(claim("absent"), LONG, bytes((8 << 20) - 40));

        var answers = IntStream.range(0, 20)
                .mapToObj(i -> store.replace(0, large).toCompletableFuture())
                .toList();

        assertThat(answers.subList(0, 16)).noneMatch(CompletableFuture::isDone);
        assertThat(answers.subList(16, 20)).allMatch(CompletableFuture::isCompletedExceptionally);
        source.open();
    }

    @Test
    void anOperationThatGetsNoConnectionInTimeFailsAndIsNeverSent() throws SQLException {
        JdbcStore store = storeWithShortTimeout();
        source.block();

        StoreException failure = failureOf(store.claim(claim("late")));
        source.open();
        eventually()
                .ignoreExceptions()
                .until(() -> get(store.read(Writes.id("other"))).isEmpty());

        assertThat(failure.kind()).isEqualTo(Kind.NOT_APPLIED);
        assertThat(failure).hasMessageContaining("gave no connection");
        assertThat(sandbox.number("SELECT count(*) FROM semel_records")).isZero();
    }

    @Test
    void aContinuationThatBlocksTheLaneCannotMakeOthersWaitForEver() {
        JdbcStore store = storeWithShortTimeout();
        source.block();

        var inner = store.read(Writes.id("outer")).handle((found, late) -> failureOf(store.claim(claim("inner"))));
        source.open();

        assertThat(get(inner).kind()).isEqualTo(Kind.NOT_APPLIED);
    }

    @Test
    void aContinuationThatInterruptsTheLaneDoesNotStopIt() {
        JdbcStore store = sandbox.store(source);
        source.block();

        var interrupted =
                store.claim(claim("first")).thenRun(() -> Thread.currentThread().interrupt());
        source.open();
        get(interrupted);

        eventually()
                .pollDelay(Duration.ofMillis(200))
                .until(() -> get(store.claim(claim("second"))).isEmpty());
    }

    @Test
    void closingLetsWhatWasSubmittedFinishAndReturnsTheConnection() throws SQLException {
        JdbcStore store = sandbox.store(source);
        var answers = claims("last", 500).stream()
                .map(claim -> store.claim(claim).toCompletableFuture())
                .toList();

        store.close();

        assertThat(answers).allMatch(CompletableFuture::isDone);
        assertThat(sandbox.number("SELECT count(*) FROM semel_records")).isEqualTo(500);
        assertThat(source.returned).hasValue(source.borrowed.get());
    }

    private JdbcStore storeWithShortTimeout() {
        return sandbox.own(Sandbox.builder(source.dataSource, WorkerConnection.HoldPolicy.BRIEF)
                .timeout(Duration.ofSeconds(1))
                .build());
    }
}
