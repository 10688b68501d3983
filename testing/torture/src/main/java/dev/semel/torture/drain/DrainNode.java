package dev.semel.torture.drain;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.DurableOperation;
import dev.semel.Listener;
import dev.semel.RecordInfo;
import dev.semel.Resolution;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.jdbc.JdbcStore;
import dev.semel.store.Store;
import dev.semel.torture.node.Effects;
import dev.semel.torture.node.Node;
import dev.semel.torture.node.Stores;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A process that submits and drains. It reads commands from standard input, and answers each with a number. Its Semel has
 * the default settings, but for a shorter lease and settle delay, so that a run need not wait a minute after the restart.
 */
public final class DrainNode {
    static final String REPLY = "reply ";

    private static final Duration LEASE = Duration.ofSeconds(5);
    private static final Duration STORE_TIMEOUT = Duration.ofSeconds(3);
    private static final int SUBMITTERS = 8;

    /** What makes an input about as large as a small order. */
    private static final String PADDING = " " + "x".repeat(500);

    private final Semel semel;
    private final DurableOperation<String, String> work;
    private final DurableOperation<String, String> failing;
    private final ExecutorService submitters = Executors.newFixedThreadPool(SUBMITTERS);
    private final LongAdder finished = new LongAdder();
    private final LongAdder storeRequests = new LongAdder();

    /** Work waits for this before its step, so that the backlog can build up. */
    private volatile CompletableFuture<Boolean> released = new CompletableFuture<>();

    enum Command {
        /** Holds work back. */
        HOLD,
        /** Submits the operations from one number up to another. */
        SUBMIT,
        /** The same, for operations that fail and are parked. */
        SUBMIT_FAILING,
        RELEASE,
        /** Abandons a page of the parked records. */
        ABANDON_SOME_PARKED,
        /** How many attempts have got past their step. */
        COUNT_FINISHED,
        /** How many records are unfinished, and not parked. */
        COUNT_UNFINISHED,
        COUNT_PARKED,
        COUNT_STORE_REQUESTS,
        /** The bytes of the heap that are in use after a collection. */
        MEASURE_HEAP
    }

    private DrainNode(Store store, EffectFile file) {
        semel = Semel.builder(store)
                .lease(LEASE)
                .listener(new Listener() {
                    @Override
                    public void storeAnswered(String request, Duration took, boolean failed) {
                        storeRequests.increment();
                    }
                })
                .build();
        Step.Database<String> insert = Step.database("insert", Codec.string());
        Step.Outside<String> append = Step.outside("append", Codec.string())
                .whenInDoubt(Doubt.ask(
                        inquiry -> file.read().anyMatch(number -> inquiry.key().equals("" + number))
                                ? Resolution.happened("")
                                : Resolution.notHappened(),
                        LEASE));
        boolean sql = store instanceof JdbcStore;
        work = semel.durable("work", Codec.string(), Codec.string())
                .steps(sql ? insert : append)
                .build((input, steps) -> {
                    int number = Integer.parseInt(input.substring(0, input.indexOf(' ')));
                    released.join();
                    if (sql) {
                        steps.run(insert, connection -> {
                            Effects.record(connection, List.of(new Effects.Row(number, 0, 0)));
                            return "";
                        });
                    } else {
                        steps.run(append, attempt -> {
                            file.add(number);
                            return "";
                        });
                    }
                    finished.increment();
                    return "done";
                });
        failing = semel.durable("failing", Codec.string(), Codec.string())
                .steps(append)
                .maxAttempts(1)
                .build((input, steps) -> {
                    throw new IOException("this work always fails");
                });
    }

    /** The arguments are the node's number, the store's URL and the file of effects. */
    public static void main(String[] arguments) throws IOException {
        Node.haltOnUncaughtExceptions();
        DrainNode node = new DrainNode(
                Stores.open(arguments[1], Integer.parseInt(arguments[0]), STORE_TIMEOUT),
                new EffectFile(Path.of(arguments[2])));
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, US_ASCII));
        for (String line = commands.readLine(); line != null; line = commands.readLine()) {
            String[] words = line.split(" ", -1);
            System.out.println(REPLY + Node.retryUntilStoreIsUp(() -> node.obey(words)));
        }
        System.exit(0);
    }

    private long obey(String[] words) {
        return switch (Command.valueOf(words[0])) {
            case HOLD -> {
                released.complete(true);
                released = new CompletableFuture<>();
                yield 0;
            }
            case SUBMIT -> submit(work, words);
            case SUBMIT_FAILING -> submit(failing, words);
            case RELEASE -> released.complete(true) ? 1 : 0;
            case ABANDON_SOME_PARKED -> {
                List<RecordInfo> parked =
                        semel.records().list(State.PARKED, null, 1_000).items();
                yield inParallel(
                        0,
                        parked.size(),
                        i -> semel.records().abandon(parked.get(i).id(), "the drain"));
            }
            case COUNT_FINISHED -> finished.sum();
            case COUNT_UNFINISHED ->
                Stream.of(State.QUEUED, State.RUNNING, State.IN_DOUBT)
                        .mapToLong(this::count)
                        .sum();
            case COUNT_PARKED -> count(State.PARKED);
            case COUNT_STORE_REQUESTS -> storeRequests.sum();
            case MEASURE_HEAP -> {
                ManagementFactory.getMemoryMXBean().gc();
                yield ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            }
        };
    }

    private long submit(DurableOperation<String, String> operation, String[] words) {
        return inParallel(
                Integer.parseInt(words[1]),
                Integer.parseInt(words[2]),
                number -> operation.submit(Call.of("" + number), number + PADDING));
    }

    private long inParallel(int from, int to, IntConsumer task) {
        AtomicInteger next = new AtomicInteger(from);
        Runnable loop = () -> {
            for (int number = next.getAndIncrement(); number < to; number = next.getAndIncrement()) {
                task.accept(number);
            }
        };
        CompletableFuture.allOf(IntStream.range(0, SUBMITTERS)
                        .mapToObj(thread -> CompletableFuture.runAsync(loop, submitters))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        return (long) to - from;
    }

    private long count(State state) {
        LongAdder count = new LongAdder();
        Node.forEachRecord(semel, state, record -> count.increment());
        return count.sum();
    }
}
