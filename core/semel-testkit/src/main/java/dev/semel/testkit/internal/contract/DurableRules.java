package dev.semel.testkit.internal.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.DurableOperation;
import dev.semel.InDoubtException;
import dev.semel.KeyCancelledException;
import dev.semel.KeyReusedException;
import dev.semel.RecordInfo;
import dev.semel.Records;
import dev.semel.Resolution;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.Steps;
import dev.semel.StoreUnavailableException;
import dev.semel.UndoneException;
import dev.semel.Work;
import dev.semel.WorkContinuesException;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import dev.semel.testkit.FaultyStore.Fault;
import dev.semel.testkit.FaultyStore.Request;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Durable operations made of outside steps, which every store supports. */
public abstract class DurableRules extends EngineGroup {
    private static final Duration SOON = Duration.ofMillis(20);

    private final List<String> effects = new CopyOnWriteArrayList<>();
    private final List<Write> writes = new CopyOnWriteArrayList<>();
    private final Step.Outside<String> reserve = Step.outside("reserve", Codec.string());
    private final Step.Outside<String> release = Step.outside("release", Codec.string());
    private final Step.Outside<String> charge = Step.outside("charge", Codec.string());
    private volatile Work<String, Exception> bank = effect("charged");

    @Test
    void workRunsOnceAndIsBoundToItsInput() {
        Call order = Call.of("order-2");
        assertThat(checkout(node()).build(this::body).tryRun(order, "book")).isEqualTo(ran("book charged"));

        DurableOperation<String, String> other = checkout(node()).build(this::body);
        assertThat(other.tryRun(order, "book")).isEqualTo(replayed("book charged"));
        assertThat(other.submit(order, "book").result()).contains("book charged");
        assertThatThrownBy(() -> other.submit(order, "pen")).isInstanceOf(KeyReusedException.class);
        assertThat(effects).containsExactly("reserved", "charged");
    }

    @Test
    void submittedWorkOutlivesItsNodeAndItsRetentionAndTwoNodesRunEachOnce() {
        List<Call> calls = submitAndDie(12);

        DurableOperation<String, String> checkout = checkout(worker()).build(this::body);
        checkout(worker()).build(this::body);

        eventually(() -> effects.size() >= 24);
        // Completed records expire at once here.
        eventually(() -> calls.stream().allMatch(each -> checkout.status(each).state() == State.ABSENT));
        assertThat(effects).hasSize(24).filteredOn("charged"::equals).hasSize(12);
    }

    @Test
    void anotherNodeGoesOnAfterTheLastStepOfADeadOne() {
        TestNode owner = node();
        CompletableFuture<Boolean> reserved = new CompletableFuture<>();
        CompletableFuture<Boolean> thawed = new CompletableFuture<>();
        checkout(owner)
                .lease(SHORT_LEASE)
                .build((input, steps) -> {
                    steps.run(reserve, effect("reserved"));
                    reserved.complete(true);
                    get(thawed);
                    return steps.run(charge, effect("charged by the old owner"));
                })
                .submit(call, "book");
        get(reserved);
        eventually(() ->
                owner.semel().records().find("checkout", call).orElseThrow().finishedSteps() == 1);
        owner.link().disconnect();

        assertThat(resultOf(checkout(worker()).build(this::body))).isEqualTo("book charged");

        owner.link().restore();
        thawed.complete(true);
        owner.semel().close();
        assertThat(effects).containsExactly("reserved", "charged");
    }

    @Test
    void workThatKeepsFailingIsParkedAndListedApartUntilItIsResumed() {
        TestNode node = worker();
        DurableOperation<String, String> checkout = parked(node);
        Records records = node.semel().records();
        RecordInfo parked = only((cursor, limit) -> records.list(State.PARKED, cursor, limit));

        assertThat(runs).hasValue(2);
        assertThat(parked.dueAt()).isEmpty();
        assertThat(records.survey().inDoubt()).isEmpty();
        assertThat(checkout.cancel(call).state()).isEqualTo(State.PARKED);
        bank = effect("charged");
        records.resume(parked.id(), "a test");

        assertThat(resultOf(checkout)).isEqualTo("book charged");
        assertThat(effects).containsExactly("reserved", "charged");
    }

    @Test
    void anOperatorHasParkedWorkUndone() {
        TestNode node = worker();
        DurableOperation<String, String> checkout = parked(node);
        Records records = node.semel().records();

        records.undo(records.find("checkout", call).orElseThrow().id(), "a test");

        eventually(() -> checkout.status(call).state() == State.UNDONE);
        assertThatThrownBy(() -> checkout.run(call, "book")).isInstanceOf(UndoneException.class);
        assertThat(effects).containsExactly("reserved", "released");
    }

    @Test
    void aRejectionIsFinalAfterItsUndo() {
        bank = chargeThen(new Declined("no funds"));

        for (TestNode node : List.of(node(), node())) {
            DurableOperation<String, String> checkout = checkout(node).build(this::body);
            assertThatThrownBy(() -> checkout.run(call, "book")).isInstanceOf(Declined.class);
            assertThat(effects).containsExactly("reserved", "released");
        }
        assertThat(runs).hasValue(1);
    }

    @Test
    void aCallbackOnAnyNodeSettlesAStepInDoubt() {
        bank = chargeThen(new IOException("timed out"));
        DurableOperation<String, String> first = checkout(node()).build(this::body);
        assertThatThrownBy(() -> first.run(call, "book")).isInstanceOf(WorkContinuesException.class);
        DurableOperation<String, String> other = checkout(worker()).build(this::body);
        assertThat(other.cancel(call).state()).isEqualTo(State.IN_DOUBT);

        assertThat(other.settle(call, charge, Resolution.happened("reported"))).isTrue();
        assertThat(first.settle(call, charge, Resolution.happened("again"))).isFalse();

        assertThat(resultOf(other)).isEqualTo("book reported");
        assertThat(runs).hasValue(1);
    }

    @Test
    void aLargeInputIsNotResentByRenewalsAndIsErasedAtTheEnd() {
        String input = "x".repeat(1 << 20);
        List<Write> whileWorking = new CopyOnWriteArrayList<>();
        DurableOperation<String, String> checkout = checkout(node())
                .lease(SHORT_LEASE)
                .build((stored, steps) -> steps.run(charge, attempt -> {
                    int before = writes.size();
                    eventually(() -> writes.size() >= before + 2);
                    whileWorking.addAll(List.copyOf(writes).subList(before, before + 2));
                    return "same: " + stored.equals(input);
                }));

        checkout.submit(call, input);

        assertThat(resultOf(checkout)).isEqualTo("same: true");
        assertThat(whileWorking).extracting(Write::payloadLength).containsExactly(0, 0);
        assertThat(read(writes.get(0).id()).payload().length).isLessThan(100);
    }

    @Test
    void aLargeInputIsSentOnceThoughALaterAttemptGoesOnFromItsSteps() {
        String input = "x".repeat(100_000);
        TestNode node = worker();
        bank = chargeThen(new ConnectException());
        DurableOperation<String, String> checkout =
                checkout(node).maxAttempts(1).build(this::body);
        checkout.submit(call, input);
        eventually(() -> checkout.status(call).state() == State.PARKED);
        RecordInfo parked = node.semel().records().find("checkout", call).orElseThrow();
        assertThat(parked.finishedStepNames()).contains(List.of("reserve"));

        bank = effect("charged");
        node.semel().records().resume(parked.id(), "a test");

        assertThat(resultOf(checkout)).isEqualTo(input + " charged");
        assertThat(effects).containsExactly("reserved", "charged");
        assertThat(writes)
                .filteredOn(write -> !write.completed() && write.payloadLength() > 0)
                .hasSize(1);
    }

    @Test
    void damagedRecordsHoldUpNoOther() {
        submitAndDie(3);
        List<StoredRecord> records =
                writes.stream().map(Write::id).distinct().map(this::read).toList();
        byte[] damage = "damaged".getBytes(UTF_8);
        StoredRecord badHeader = records.get(0);
        StoredRecord badInput = records.get(1);
        get(store().replace(badHeader.stamp(), new Write(badHeader.id(), 1, false, null, damage, null)));
        get(store().replace(badInput.stamp(), new Write(badInput.id(), 1, false, null, badInput.header(), damage)));
        TestNode node = worker();
        try {
            checkout(node).build(this::body);

            eventually(() -> effects.size() >= 2);
            eventually(() -> read(badInput.id()).stamp() != 1);

            assertThat(only((cursor, limit) -> node.semel().records().list(State.PARKED, cursor, limit))
                            .cause())
                    .hasValueSatisfying(cause -> assertThat(cause).contains("cannot be decoded"));
            assertThat(read(badHeader.id()).stamp()).isEqualTo(1);
            assertThat(effects).containsExactly("reserved", "charged");
        } finally {
            for (StoredRecord damaged : List.of(badHeader, badInput)) {
                get(store().remove(damaged.id(), read(damaged.id()).stamp()));
            }
        }
    }

    @Test
    void aCallerIsToldThatNothingWillRunOnlyIfNothingDoes() {
        TestNode node = worker();
        DurableOperation<String, String> checkout = checkout(node).build(this::body);
        List<Consumer<Call>> ways = List.of(each -> checkout.run(each, "book"), each -> checkout.submit(each, "book"));

        for (Consumer<Call> way : ways) {
            for (Fault fault : List.of(Fault.REFUSE, Fault.LOSE_REQUEST, Fault.LOSE_REPLY, Fault.ARRIVE_LATE)) {
                Call order = Call.of(newName());
                node.link().failNext(Request.CLAIM, fault);
                Throwable refusal = catchThrowable(() -> way.accept(order));
                assertThat(refusal)
                        .isInstanceOf(fault == Fault.REFUSE ? StoreUnavailableException.class : InDoubtException.class);

                State state = checkout.cancel(order).state();
                node.link().restore();

                if (fault == Fault.LOSE_REPLY) {
                    assertThat(state).isNotEqualTo(State.CANCELLED);
                    assertThat(node.semel().records().find(((InDoubtException) refusal).recordId()))
                            .isPresent();
                    eventually(() -> checkout.status(order).state() == State.COMPLETED);
                } else {
                    assertThat(state).isEqualTo(State.CANCELLED);
                    assertThatThrownBy(() -> way.accept(order)).isInstanceOf(KeyCancelledException.class);
                }
            }
        }
        assertThat(effects).containsExactly("reserved", "charged", "reserved", "charged");
    }

    /** Notes each write that a node sends. */
    @Override
    Store storeOf(int node) {
        Store store = super.storeOf(node);
        return (Store) Proxy.newProxyInstance(
                Store.class.getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                    if (arguments != null && arguments[arguments.length - 1] instanceof Write write) {
                        writes.add(write);
                    }
                    return method.invoke(store, arguments);
                });
    }

    private TestNode worker() {
        return node(settings -> settings.sweepInterval(SOON));
    }

    private DurableOperation.Builder<String, String> checkout(TestNode node) {
        return node.semel()
                .durable("checkout", Codec.string(), Codec.string())
                .steps(reserve, release, charge)
                .rejects(Declined.class, Declined::new)
                .harmless(ConnectException.class)
                .backOff(SOON, SOON)
                .waitFor(Duration.ZERO);
    }

    private String body(String input, Steps steps) throws Exception {
        steps.run(reserve, effect("reserved"));
        steps.onUndo(release, effect("released"));
        return input + " " + steps.run(charge, bank);
    }

    /** Submits work, which is kept for a millisecond once it completes, on a node that never gets to run it. */
    private List<Call> submitAndDie(int count) {
        TestNode node = node();
        node.link().failAll(Request.READ, Fault.REFUSE);
        DurableOperation<String, String> checkout =
                checkout(node).retention(Duration.ofMillis(1)).build(this::body);
        List<Call> calls =
                IntStream.range(0, count).mapToObj(i -> Call.of("order-" + i)).toList();
        calls.forEach(each -> assertThat(checkout.submit(each, "book").state()).isEqualTo(State.QUEUED));
        node.semel().records().purge();
        node.semel().close();
        return calls;
    }

    private DurableOperation<String, String> parked(TestNode node) {
        bank = chargeThen(new ConnectException());
        DurableOperation<String, String> checkout =
                checkout(node).maxAttempts(2).build(this::body);
        checkout.submit(call, "book");
        eventually(() -> checkout.status(call).state() == State.PARKED);
        return checkout;
    }

    private String resultOf(DurableOperation<String, String> checkout) {
        eventually(() -> checkout.status(call).state() == State.COMPLETED);
        return checkout.status(call).result().orElseThrow();
    }

    private StoredRecord read(RecordId id) {
        return get(store().read(id)).orElseThrow();
    }

    private Work<String, Exception> effect(String name) {
        return attempt -> {
            effects.add(name);
            return name;
        };
    }
}
