package dev.semel.cli.keys;

import static dev.semel.cli.Run.semel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.DurableOperation;
import dev.semel.ResultUnavailableException;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.cli.Run;
import dev.semel.jdbc.JdbcStore;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test steers the durable work of a service that has the same SQLite file open. */
class DurableKeysTest {
    private static final String INPUT = "card 4242";
    private static final Step.Outside<String> RESERVE = Step.outside("reserve", Codec.string());
    private static final Step.Outside<String> RELEASE = Step.outside("release", Codec.string());
    private static final Step.Outside<String> CHARGE = Step.outside("charge", Codec.string());

    @TempDir
    Path directory;

    private final List<String> effects = new CopyOnWriteArrayList<>();
    private final Map<String, Exception> failures = new ConcurrentHashMap<>();
    private JdbcStore store;
    private Semel service;
    private DurableOperation<String, String> checkout;

    @BeforeEach
    void startService() {
        store = JdbcStore.sqlite(directory.resolve("shop.db"));
        service = Semel.builder(store)
                .namespace("shop")
                .sweepInterval(Duration.ofMillis(50))
                .build();
    }

    @AfterEach
    void stopService() {
        service.close();
        store.close();
    }

    private void define(Step.Outside<String> charge, UnaryOperator<DurableOperation.Builder<String, String>> settings) {
        checkout = settings.apply(service.durable("checkout", Codec.string(), Codec.string())
                        .steps(RESERVE, RELEASE, charge)
                        .harmless(ConnectException.class)
                        .settle(Duration.ZERO)
                        .maxAttempts(1))
                .build((cart, steps) -> {
                    steps.run(RESERVE, attempt -> effect("reserve"));
                    steps.onUndo(RELEASE, attempt -> effect("release"));
                    return steps.run(charge, attempt -> effect("charge"));
                });
    }

    private String effect(String step) throws Exception {
        Exception failure = failures.get(step);
        if (failure != null) {
            throw failure;
        }
        effects.add(step);
        return step;
    }

    private Run keys(String... arguments) {
        Run run = semel(
                Map.of("SEMEL_STORE", "sqlite:" + directory.resolve("shop.db")),
                Stream.concat(Stream.of("keys"), Stream.of(arguments)).toArray(String[]::new));
        assertThat(run.out() + run.err()).doesNotContain(INPUT);
        return run;
    }

    private List<String> keysIn(String state) {
        return keys("list", "--state", state, "--json").json().stream()
                .map(record -> record.get("key").asText())
                .toList();
    }

    /** Returns the record's id. */
    private String awaitState(String key, State state) {
        return await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .until(
                        () -> service.records().find("checkout", Call.of(key)).orElseThrow(),
                        record -> record.state() == state)
                .id();
    }

    private String failAtCharge(Exception failure, State expected) {
        define(CHARGE, settings -> settings);
        failures.put("charge", failure);
        checkout.submit(Call.of("k"), INPUT);
        return awaitState("k", expected);
    }

    @Test
    void parkedWorkIsDescribedAndResumed() {
        String id = failAtCharge(new ConnectException(), State.PARKED);

        assertThat(keys("list").lines().get(1))
                .matches("parked +\\S+Z +checkout +k +" + id + " +attempts 1, finished steps 1");
        assertThat(keys("show", id, "--json").out())
                .contains("\"attempts\":1,\"parked\":true,\"undoing\":false,\"pendingSteps\":[],"
                        + "\"finishedSteps\":1,\"finishedStepNames\":[\"reserve\"]");
        assertThat(keys("show", id).out())
                .containsPattern("finished step names +reserve")
                .doesNotContain("downstream key")
                .contains("semel keys resume " + id, "semel keys undo " + id, "semel keys abandon " + id);
        assertThat(keys("resolve", id, "--not-happened").failure()).contains("resume, undo or abandon");

        failures.clear();
        assertThat(keys("resume", id).lines())
                .containsExactly("Resumed. A node that defines \"checkout\" goes on with the work.");
        awaitState("k", State.COMPLETED);
        assertThat(effects).containsExactly("reserve", "charge");
        assertThat(keys("undo", id).failure()).contains("was not undone", "which is completed");
    }

    @Test
    void anUndoThatFailsIsListedUntilItEndsAndAnOldIdChangesNothing() {
        String first = failAtCharge(new ConnectException(), State.PARKED);
        failures.put("release", new ConnectException());

        assertThat(keys("undo", first).lines().get(0)).contains("runs the undos");
        String second = awaitState("k", State.PARKED);
        assertThat(keysIn("undoing")).containsExactly("k");
        assertThat(keys("abandon", first).failure()).contains(second, "a later attempt");

        failures.clear();
        assertThat(keys("resume", second).lines().get(0)).endsWith("goes on with the undo.");
        awaitState("k", State.UNDONE);
        assertThat(effects).containsExactly("reserve", "release");
        assertThat(keysIn("undone")).containsExactly("k");
        assertThat(keysIn("undoing")).isEmpty();
    }

    @Test
    void abandoningNamesTheStepsThatAreLeftDone() {
        String id = failAtCharge(new ConnectException(), State.PARKED);

        assertThat(keys("abandon", id).lines().get(0)).endsWith("These steps had finished: reserve.");

        assertThatThrownBy(() -> checkout.run(Call.of("k"), INPUT)).isInstanceOf(ResultUnavailableException.class);
        assertThat(effects).containsExactly("reserve");
    }

    @Test
    void aStepInDoubtMustBeResolvedBeforeAnythingIsAbandonedOrUndone() {
        String id = failAtCharge(new IOException("reset"), State.IN_DOUBT);

        assertThat(keys("list").lines().get(1)).endsWith("finished steps 1, pending charge");
        assertThat(keys("abandon", id).failure()).endsWith("resolve it");
        assertThat(keys("resume", id).failure()).endsWith("resolve it");
        assertThat(keys("resolve", id, "--happened", "--status", "200").failure())
                .contains("resolve or settle method");
        assertThat(keys("undo", id).lines().get(0)).contains("nothing is undone until it is resolved");

        assertThat(keys("resolve", id, "--not-happened").lines().get(0)).endsWith("goes on with the undo.");
        awaitState("k", State.UNDONE);
        assertThat(effects).containsExactly("reserve", "release");
    }

    @Test
    void aParkedDoubtIsListedAsParkedAndGoesOnOnceResolved() {
        define(CHARGE.whenInDoubt(Doubt.rerun()), settings -> settings);
        failures.put("charge", new IOException("reset"));
        checkout.submit(Call.of("k"), INPUT);
        await().atMost(Duration.ofMinutes(1)).until(() -> keysIn("parked").contains("k"));
        assertThat(keysIn("in-doubt")).containsExactly("k");

        failures.clear();
        assertThat(keys("resolve", awaitState("k", State.IN_DOUBT), "--not-happened")
                        .lines()
                        .get(0))
                .endsWith("runs the step again.");
        awaitState("k", State.COMPLETED);
        assertThat(effects).containsExactly("reserve", "charge");
    }

    @Test
    void pausingWorkIsQueuedAndBecomesDueWhenResumed() {
        define(
                CHARGE,
                settings -> settings.maxAttempts(5)
                        .backOff(Duration.ofHours(1), Duration.ofHours(1))
                        .waitFor(Duration.ZERO));
        failures.put("charge", new ConnectException());
        checkout.tryRun(Call.of("k"), INPUT);
        String id = awaitState("k", State.QUEUED);
        checkout.cancel(Call.of("late"));
        service.close();
        assertThat(keysIn("queued")).containsExactly("k");
        assertThat(keysIn("due")).isEmpty();

        assertThat(keys("resume", id).exit()).isZero();

        assertThat(keysIn("due")).containsExactly("k");
        assertThat(keysIn("cancelled")).containsExactly("late");
        assertThat(keysIn("completed")).isEmpty();
        List<JsonNode> all = keys("list", "--json").json();
        assertThat(all).extracting(record -> record.get("state").asText()).containsExactly("queued", "cancelled");
        assertThat(keys("list").lines().get(1))
                .contains("due " + all.get(0).get("dueAt").asText());
    }

    @Test
    void aKeyIsNotAnId() {
        assertThat(keys("resume", "order-17").usageError()).contains("is not a record id");
        assertThat(keys("abandon").usageError()).contains("ID");
        assertThat(keys("undo", "0".repeat(32) + "-00000000-k").failure()).contains("There is no record");
    }
}
