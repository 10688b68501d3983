package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Attempt;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Work;
import dev.semel.store.Page;
import dev.semel.store.Store;
import dev.semel.testkit.FaultyStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;

/** A group that tests Semel's promises through the store, with nodes whose link to it can be broken. */
abstract class EngineGroup extends ContractGroup {
    /** For tests that let a lease run out. No test expects such a lease to be renewed in time. */
    static final Duration SHORT_LEASE = Duration.ofMillis(150);

    static final Duration NEVER = Duration.ofHours(1);

    final Call call = Call.of("order-1").payload("100 EUR");
    final AtomicInteger runs = new AtomicInteger();
    private final String namespace = newName();
    private final List<TestNode> started = new ArrayList<>();

    /** A Semel and its link to the store. */
    record TestNode(Semel semel, FaultyStore link) {
        Operation.Builder<String> pay() {
            return semel.operation("pay", Codec.string());
        }
    }

    /** Work that has started, and ends when the test says. */
    record Running(Attempt attempt, CompletableFuture<String> work, CompletionStage<Outcome<String>> outcome) {
        Outcome<String> returns(String result) {
            work.complete(result);
            return get(outcome);
        }

        Outcome<String> fails(Exception failure) {
            work.completeExceptionally(failure);
            return get(outcome);
        }
    }

    /** What a bank throws when it declines. */
    static final class Declined extends RuntimeException {
        Declined(String message) {
            super(message);
        }
    }

    /** Successive nodes use the contract's two stores in turn. */
    Store storeOf(int node) {
        return node % 2 == 0 ? store() : otherNode();
    }

    /** Starts a new node. */
    final TestNode node() {
        return node(settings -> settings);
    }

    final TestNode node(UnaryOperator<Semel.Builder> settings) {
        FaultyStore link = FaultyStore.around(storeOf(started.size()));
        Semel.Builder builder = Semel.builder(link)
                .namespace(namespace)
                .lease(NEVER)
                .sweepInterval(NEVER)
                .storeTimeout(Duration.ofSeconds(20));
        TestNode node = new TestNode(settings.apply(builder).build(), link);
        started.add(node);
        return node;
    }

    @AfterEach
    final void stopNodes() {
        started.forEach(node -> node.link().restore());
        started.forEach(node -> node.semel().close());
    }

    /** Returns work that counts its run, and returns the count. */
    final Work<String, RuntimeException> charge() {
        return attempt -> "receipt " + runs.incrementAndGet();
    }

    /** Returns work that counts its run, and then throws. */
    final Work<String, Exception> chargeThen(Exception failure) {
        return attempt -> {
            runs.incrementAndGet();
            throw failure;
        };
    }

    /** Starts work that counts its run, and waits until it is running. */
    final Running start(Operation<String> operation) {
        CompletableFuture<Attempt> attempt = new CompletableFuture<>();
        CompletableFuture<String> work = new CompletableFuture<>();
        CompletionStage<Outcome<String>> outcome = operation.runAsync(call, running -> {
            runs.incrementAndGet();
            attempt.complete(running);
            return work;
        });
        outcome.thenAccept(early -> attempt.completeExceptionally(new AssertionError("It never started: " + early)));
        return new Running(get(attempt), work, outcome);
    }

    /** Starts work on a node, cuts the node off, and waits until the others see the record in doubt. */
    final Running startAndFreeze(TestNode owner, Operation<String> observer) {
        Running running = start(owner.pay().lease(SHORT_LEASE).build());
        owner.link().disconnect();
        eventually(owner.link()::isIdle);
        awaitState(observer, State.IN_DOUBT);
        return running;
    }

    /** Leaves the call in doubt, by work that timed out. */
    final void timeOut(Operation<String> operation) {
        operation.tryRun(call, chargeThen(new IOException("timed out")));
    }

    final void awaitState(Operation<String> operation, State state) {
        eventually(() -> operation.status(call).state() == state);
    }

    /** Returns the one record of this test in a listing. */
    final RecordInfo only(BiFunction<@Nullable String, Integer, Page<RecordInfo>> listing) {
        List<RecordInfo> all =
                allPages((cursor, limit) -> CompletableFuture.completedFuture(listing.apply(cursor, limit)), 500);
        return assertThat(all)
                .filteredOn(record -> record.namespace().equals(namespace))
                .singleElement()
                .actual();
    }

    static Outcome<String> ran(String result) {
        return new Outcome.Completed<>(result, false);
    }

    static Outcome<String> replayed(String result) {
        return new Outcome.Completed<>(result, true);
    }
}
