package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Attempt;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Resolution;
import dev.semel.Step;
import dev.semel.SteppedOperation;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testkit.FaultyStore;
import dev.semel.testkit.FaultyStore.Fault;
import dev.semel.testkit.FaultyStore.Request;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Racing clients retry through seeded store faults and bank faults, and the bank's ledger is held against their results. */
class RandomCallsTest extends EngineGroup {
    private static final int KEYS = 25;
    private static final List<Fault> FAULTS =
            List.of(Fault.REFUSE, Fault.LOSE_REQUEST, Fault.LOSE_REPLY, Fault.RESEND, Fault.ARRIVE_LATE);
    private static final List<Request> REQUESTS =
            List.of(Request.CLAIM, Request.UPDATE, Request.COMPLETE, Request.REMOVE, Request.READ);

    private final Store store = MemoryStore.create();
    private final Map<String, List<String>> ledger = new ConcurrentHashMap<>();
    private final AtomicInteger receipts = new AtomicInteger();
    private final Doubt<String> askTheBank = Doubt.ask(
            inquiry -> ledger.containsKey(inquiry.downstreamKey())
                    ? Resolution.happened(ledger.get(inquiry.downstreamKey()).get(0))
                    : Resolution.notHappened(),
            Duration.ZERO);
    private final Step.Outside<String> first =
            Step.outside("first", Codec.string()).whenInDoubt(askTheBank);
    private final Step.Outside<String> second =
            Step.outside("second", Codec.string()).whenInDoubt(askTheBank);

    @Override
    Store storeOf(int node) {
        return store;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void everyEffectHappensOnceAndEveryClientHearsOfIt(long seed) {
        List<TestNode> nodes = Stream.generate(() -> node(settings -> settings.sweepInterval(Duration.ofMillis(10))))
                .limit(3)
                .toList();

        List<CompletableFuture<List<String>>> clients = IntStream.range(0, 6)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> client(nodes.get(i % 3), new Random(seed * 100 + i)), task -> new Thread(task).start()))
                .toList();
        List<List<String>> told = clients.stream().map(ContractGroup::get).toList();

        assertThat(ledger)
                .hasSize(3 * KEYS)
                .allSatisfy((key, debits) -> assertThat(debits).hasSize(1));
        List<String> debits =
                ledger.values().stream().map(entries -> entries.get(0)).toList();
        assertThat(told.get(0)).containsExactlyInAnyOrderElementsOf(debits);
        assertThat(told).containsOnly(told.get(0));
        assertThat(nodes).allMatch(node -> node.semel().conflicts() == 0);
    }

    private List<String> client(TestNode node, Random random) {
        Operation<String> pay = node.pay()
                .harmless(ConnectException.class)
                .whenInDoubt(askTheBank)
                .build();
        SteppedOperation<String> checkout = node.semel()
                .stepped("checkout", Codec.string())
                .steps(first, second)
                .harmless(ConnectException.class)
                .build();
        List<String> told = new CopyOnWriteArrayList<>();
        for (int key = 0; key < 2 * KEYS; key++) {
            Call next = Call.of("key " + key);
            Outcome<String> outcome;
            do {
                misbehave(node.link(), random);
                outcome = key % 2 == 0
                        ? pay.tryRun(next, attempt -> debit(attempt, random))
                        : checkout.tryRun(
                                next,
                                steps -> steps.run(first, attempt -> debit(attempt, random)) + ","
                                        + steps.run(second, attempt -> debit(attempt, random)));
            } while (!(outcome instanceof Outcome.Completed<String>) && pause());
            told.addAll(List.of(((Outcome.Completed<String>) outcome).value().split(",", -1)));
        }
        return told;
    }

    private static boolean pause() {
        LockSupport.parkNanos(2_000_000);
        return true;
    }

    private static void misbehave(FaultyStore link, Random random) {
        if (random.nextInt(8) == 0) {
            link.restore();
        } else if (random.nextInt(3) == 0) {
            link.failNext(REQUESTS.get(random.nextInt(REQUESTS.size())), FAULTS.get(random.nextInt(FAULTS.size())));
        }
    }

    /** The bank does not de-duplicate. */
    private String debit(Attempt attempt, Random random) throws IOException {
        int luck = random.nextInt(6);
        if (luck == 0) {
            throw new ConnectException();
        }
        if (luck == 1) {
            throw new IOException("the request was lost");
        }
        String receipt = "receipt " + receipts.incrementAndGet();
        ledger.computeIfAbsent(attempt.downstreamKey(), key -> new CopyOnWriteArrayList<>())
                .add(receipt);
        if (luck == 2) {
            throw new IOException("the response was lost");
        }
        return receipt;
    }
}
