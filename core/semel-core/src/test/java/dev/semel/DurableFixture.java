package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.store.MemoryStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;

/** A checkout of outside steps on the memory store, whose effects are noted and can be made to fail. */
abstract class DurableFixture {
    static final Call CALL = Call.of("order-1").caller("alice");
    static final Step.Outside<String> RESERVE = Step.outside("reserve", Codec.string());
    static final Step.Outside<String> RELEASE = Step.outside("release", Codec.string());
    static final Step.Outside<String> CHARGE = Step.outside("charge", Codec.string());
    static final Step.Outside<String> REFUND = Step.outside("refund", Codec.string());
    static final Step.Outside<String> SHIP = Step.outside("ship", Codec.string());

    static final class Declined extends RuntimeException {
        Declined(String message) {
            super(message);
        }
    }

    /** A failure that had no effect. */
    static final class Unreachable extends RuntimeException {}

    final MemoryStore store = MemoryStore.create();
    final List<String> effects = new CopyOnWriteArrayList<>();

    /** What happens in a step before its effect. */
    final Map<String, Callable<?>> before = new ConcurrentHashMap<>();

    private final List<Semel> nodes = new ArrayList<>();
    final Semel semel = node(builder -> builder);

    @AfterEach
    void close() {
        nodes.forEach(Semel::close);
        store.close();
    }

    final Semel node(UnaryOperator<Semel.Builder> settings) {
        Semel node = settings.apply(Semel.builder(store).sweepInterval(Duration.ofMillis(20)))
                .build();
        nodes.add(node);
        return node;
    }

    static DurableOperation.Builder<String, String> define(Semel node) {
        return node.durable("checkout", Codec.string(), Codec.string())
                .rejects(Declined.class, Declined::new)
                .harmless(Unreachable.class)
                .settle(Duration.ZERO)
                .waitFor(Duration.ofMinutes(1))
                .maxAttempts(3)
                .backOff(Duration.ofMillis(1), Duration.ofMinutes(1));
    }

    DurableOperation<String, String> checkout(DurableOperation.Builder<String, String> builder) {
        return builder.steps(RESERVE, RELEASE, CHARGE, REFUND, SHIP).build((cart, steps) -> {
            steps.run(RESERVE, effect("reserve"));
            steps.onUndo(RELEASE, effect("release"));
            String receipt = steps.run(CHARGE, effect("charge"));
            steps.onUndo(REFUND, effect("refund"));
            steps.run(SHIP, effect("ship"));
            return cart + " " + receipt;
        });
    }

    Work<String, Exception> effect(String name) {
        return attempt -> {
            before.getOrDefault(name, () -> null).call();
            effects.add(name);
            return name + "d";
        };
    }

    void fails(String step, RuntimeException failure) {
        before.put(step, () -> {
            throw failure;
        });
    }

    RecordInfo awaitState(State state) {
        return awaitState(semel, state);
    }

    static RecordInfo awaitState(Semel node, State state) {
        return await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofMinutes(1))
                .until(
                        () -> node.records().find("checkout", CALL),
                        found -> found.filter(record -> record.state() == state).isPresent())
                .orElseThrow();
    }

    void assertEffects(String... expected) {
        assertThat(effects).containsExactly(expected);
    }
}
