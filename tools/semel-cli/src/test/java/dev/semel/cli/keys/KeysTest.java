package dev.semel.cli.keys;

import static dev.semel.cli.Run.semel;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.cli.Run;
import dev.semel.http.StoredResponse;
import dev.semel.jdbc.JdbcStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test runs the commands beside a service that has the same SQLite file open. */
class KeysTest {
    @TempDir
    Path directory;

    private String url;
    private JdbcStore store;
    private Semel service;
    private Operation<String> pay;
    private Operation<StoredResponse> http;

    @BeforeEach
    void startService() {
        Path file = directory.resolve("it's a store.db");
        url = "sqlite:" + file;
        store = JdbcStore.sqlite(file);
        service = Semel.builder(store)
                .namespace("shop")
                .sweepInterval(Duration.ofDays(1))
                .build();
        pay = service.operation("pay", Codec.string()).settle(Duration.ZERO).build();
        http = StoredResponse.operation(service)
                .retention(Duration.ofDays(7))
                .settle(Duration.ZERO)
                .build();
    }

    @AfterEach
    void stopService() {
        service.close();
        store.close();
    }

    private Run keys(String... arguments) {
        return keysReading(new byte[0], arguments);
    }

    private Run keysReading(byte[] input, String... arguments) {
        String[] all = Stream.concat(Stream.of("keys"), Stream.of(arguments)).toArray(String[]::new);
        return semel(Map.of("SEMEL_STORE", url), input, all);
    }

    private String putInDoubt(Operation<?> operation, Call call, String cause) {
        assertThatThrownBy(() -> operation.run(call, attempt -> {
                    attempt.markInDoubt(cause).toCompletableFuture().join();
                    throw new IOException();
                }))
                .isInstanceOf(IOException.class);
        return operation.inDoubt(null, 10).items().get(0).id();
    }

    private String requestInDoubt() {
        return putInDoubt(http, Call.of("k").reference("POST /payments"), "the upstream hung up");
    }

    private StoredResponse replay() {
        return http.run(Call.of("k"), attempt -> {
            throw new AssertionError("It ran again");
        });
    }

    @Test
    void listsEveryStateWithTheUnfinishedFirst() {
        pay.run(Call.of("done"), attempt -> "ok");
        putInDoubt(pay, Call.of("lost"), "timeout");
        Step.Outside<String> charge = Step.outside("charge", Codec.string());
        assertThatThrownBy(() -> service.stepped("checkout", Codec.string())
                        .steps(charge)
                        .build()
                        .run(Call.of("half"), steps -> {
                            steps.run(charge, attempt -> "ok");
                            throw new IOException();
                        }))
                .isInstanceOf(IOException.class);

        pay.run(Call.of("busy"), attempt -> {
            assertThat(keys("list", "--json").json())
                    .extracting(record -> record.get("key").asText() + " "
                            + record.get("state").asText())
                    .containsExactly("busy running", "lost in-doubt", "half interrupted", "done completed");
            return "ok";
        });
        assertThat(keys("list", "--state", "in-doubt").lines())
                .satisfiesExactly(
                        line -> assertThat(line).matches("STATE +CREATED +OPERATION +KEY +ID"),
                        line -> assertThat(line).matches("in-doubt +\\S+Z +pay +lost +\\S+-lost"));
    }

    @Test
    void columnsLineUpAcrossStates() {
        putInDoubt(pay, Call.of("k"), "timeout");
        pay.run(Call.of("a-much-longer-key"), attempt -> "ok");

        List<String> lines = keys("list").lines();

        assertThat(lines)
                .hasSize(3)
                .extracting(line -> line.lastIndexOf(' ') + 1)
                .containsOnly(lines.get(0).indexOf("ID"));
    }

    @Test
    void listsRecordsAcrossPagesOnceEach() {
        IntStream.range(0, 2_100)
                .mapToObj(i -> pay.runAsync(Call.of("k" + i), attempt -> CompletableFuture.completedFuture("ok")))
                .toList()
                .forEach(call -> assertThat(call.toCompletableFuture().join()).isInstanceOf(Outcome.Completed.class));

        assertThat(keys("list").lines()).hasSize(1 + 2_100).doesNotHaveDuplicates();
    }

    @Test
    void anEmptyListingLeavesStandardOutputEmpty() {
        assertThat(keys("list", "--state", "in-doubt")).isEqualTo(new Run(0, "", "semel: No in-doubt records\n"));
        assertThat(keys("list", "--json")).isEqualTo(new Run(0, "", ""));
    }

    @Test
    void showsWhyAndSinceWhenARecordIsInDoubt() {
        String id = requestInDoubt();

        assertThat(keys("show", id).out())
                .containsPattern("state +in-doubt")
                .containsPattern("cause +the upstream hung up")
                .containsPattern("reference +POST /payments")
                .containsPattern("in doubt since +\\d{4}-\\d\\d-\\d\\dT")
                .contains("semel keys resolve " + id + " --not-happened")
                .contains("semel keys resolve " + id + " --happened --status");
        assertThat(keys("show", id, "--json").json())
                .isEqualTo(keys("list", "--json").json());
    }

    @Test
    void theSuggestedCommandReachesTheSameStoreFromAShell() {
        String suggestion = semel("keys", "--store", url, "show", requestInDoubt()).lines().stream()
                .filter(line -> line.endsWith("--not-happened"))
                .findFirst()
                .orElseThrow();
        List<String> words = Run.of(new ProcessBuilder("sh", "-c", "semel() { printf '%s\\n' \"$@\"; };" + suggestion))
                .lines();

        assertThat(semel(words.toArray(String[]::new)).exit()).isZero();
        assertThat(http.status(Call.of("k")).state()).isEqualTo(State.ABSENT);
    }

    @Test
    void usersTextIsEscapedForTheTerminalAndExactInJson() {
        String text = "a\u001b[2J\nb\u202e\u009b\"\\ 張😀";
        String id = putInDoubt(pay, Call.of(text).reference(text), text);

        for (Run run : List.of(keys("list"), keys("show", id), keys("list", "--json"))) {
            assertThat(run.out()).doesNotContain("\u001b", "\nb", "\u202e", "\u009b");
        }
        assertThat(keys("list").out()).contains("a\\u001b[2J\\u000ab\\u202e\\u009b\"\\ 張😀");
        JsonNode record = keys("show", id, "--json").json().get(0);
        assertThat(List.of("key", "reference", "cause"))
                .allSatisfy(name -> assertThat(record.get(name).asText()).isEqualTo(text));
    }

    @Test
    void aRequestWhoseRouteStoresNoBodyIsResolvedWithoutOne() throws IOException {
        String id = putInDoubt(http, Call.of("k").reference("POST /tokens (body not stored)"), "the upstream hung up");
        Path file = Files.writeString(directory.resolve("body"), "secret");

        List<String> said = keys("resolve", id, "--happened", "--status", "201", "--body", file.toString())
                .lines();

        assertThat(said).singleElement().asString().contains("response-not-stored");
        assertThat(replay().isReplayable()).isFalse();
        assertThat(replay().body().remaining()).isZero();
    }

    @Test
    void aRequestThatHappenedIsReplayedAsGivenInItsOwnNamespaceAndForItsOwnRetention() throws IOException {
        String id = requestInDoubt();
        byte[] body = {0, (byte) 0xFF, '\r', '\n'};
        Path file = Files.write(directory.resolve("body"), body);

        keys(
                        "resolve",
                        id,
                        "--happened",
                        "--status",
                        "201",
                        "--body",
                        file.toString(),
                        "--header",
                        "Link: <a>, <b>",
                        "--header",
                        "Link:<c:d>")
                .lines();

        StoredResponse response = replay();
        assertThat(response.status()).isEqualTo(201);
        assertThat(response.headers()).containsExactly(Map.entry("Link", "<a>, <b>"), Map.entry("Link", "<c:d>"));
        assertThat(response.body()).isEqualTo(ByteBuffer.wrap(body));
        assertThat(Instant.parse(keys("show", id, "--json")
                        .json()
                        .get(0)
                        .get("expiresAt")
                        .asText()))
                .isAfter(Instant.now().plus(Duration.ofDays(6)));
    }

    @Test
    void theBodyCanComeFromStandardInput() {
        byte[] body = "paid".getBytes(UTF_8);

        keysReading(body, "resolve", requestInDoubt(), "--happened", "--status", "200", "--body", "-")
                .lines();

        assertThat(replay().body()).isEqualTo(ByteBuffer.wrap(body));
    }

    @Test
    void whatDidNotHappenRunsAfresh() {
        keys("resolve", putInDoubt(pay, Call.of("k"), "timeout"), "--not-happened")
                .lines();

        assertThat(pay.run(Call.of("k"), attempt -> "second try")).isEqualTo("second try");
    }

    @Test
    void notHappenedIsRefusedWithTheTimeLeftWhileTheRequestMayStillTakeEffectUnlessForced() {
        Operation<String> slow = service.operation("slow", Codec.string())
                .settle(Duration.ofHours(1))
                .build();
        String id = putInDoubt(slow, Call.of("k"), "timeout");

        assertThat(keys("resolve", id, "--not-happened").failure())
                .containsPattern("another (1h|59m|35\\d\\ds)")
                .contains("--force");
        assertThat(keys("show", id).out()).containsPattern("settles at +\\d{4}-");
        assertThat(slow.status(Call.of("k")).state()).isEqualTo(State.IN_DOUBT);

        keys("resolve", id, "--not-happened", "--force").lines();
        assertThat(slow.run(Call.of("k"), attempt -> "second try")).isEqualTo("second try");
    }

    @Test
    void aRecordThatIsNoLongerInDoubtIsLeftAlone() {
        String id = requestInDoubt();
        keys("resolve", id, "--happened", "--status", "201").lines();

        assertThat(keys("resolve", id, "--not-happened").failure()).contains("it is completed");
        assertThat(keys("resolve", id, "--happened", "--status", "500").failure())
                .contains("it is completed");
        assertThat(replay().status()).isEqualTo(201);
    }

    @Test
    void anOldIdDoesNotResolveALaterAttempt() {
        String first = requestInDoubt();
        keys("resolve", first, "--not-happened").lines();
        assertThat(keys("resolve", first, "--not-happened").failure()).contains("There is no record");
        String second = requestInDoubt();

        assertThat(keys("resolve", first, "--not-happened").failure()).contains("a later attempt, " + second);
    }

    @Test
    void anotherOperationsResultNeedsTheJavaApi() {
        String id = putInDoubt(pay, Call.of("k"), "timeout");

        assertThat(keys("resolve", id, "--happened", "--status", "200").failure())
                .contains("\"pay\"", "Java API");
        assertThat(keys("show", id).out()).contains("in-doubt", "Java API").doesNotContain("--happened");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --status 200                             | either --happened or --not-happened
            --happened --not-happened                | either --happened or --not-happened
            --happened                               | needs --status
            --not-happened --status 200              | go with --happened
            --happened --status 100                  | 200 to 999
            --happened --status 4294967496           | 200 to 999
            --happened --status 200 --header Link    | 'Name: value'
            --happened --status 200 --header A(:b    | --header:
            --happened --status 204 --body -         | --body: A response with status 204 has no body
            """)
    void aWrongResolutionChangesNothing(String flags, String message) {
        String[] arguments = ("resolve " + requestInDoubt() + " " + flags).split(" ", -1);

        assertThat(keysReading(new byte[1], arguments).usageError()).contains(message);
        assertThat(http.status(Call.of("k")).state()).isEqualTo(State.IN_DOUBT);
    }

    @Test
    void aBodyThatIsMissingOrTooLargeChangesNothing() {
        String id = requestInDoubt();

        assertThat(keys("resolve", id, "--happened", "--status", "200", "--body", "absent.json")
                        .failure())
                .contains("absent.json");
        assertThat(keysReading(new byte[(8 << 20) + 1], "resolve", id, "--happened", "--status", "200", "--body", "-")
                        .usageError())
                .contains("8 MiB");
        assertThat(http.status(Call.of("k")).state()).isEqualTo(State.IN_DOUBT);
    }

    @Test
    void aKeyIsNotAnId() {
        assertThat(keys("show", "order-1").usageError()).contains("a key alone is not enough");
    }

    @Test
    void purgeDeletesTheExpiredAndNothingElse() {
        Operation<String> brief = service.operation("brief", Codec.string())
                .retention(Duration.ofMillis(1))
                .build();
        brief.run(Call.of("old"), attempt -> "ok");
        pay.run(Call.of("kept"), attempt -> "ok");
        requestInDoubt();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> brief.status(Call.of("old")).state() == State.ABSENT);

        assertThat(keys("purge").lines()).containsExactly("Deleted 1 expired record.");
        assertThat(keys("list", "--json").lines()).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"sqlite:", "jdbc:sqlite:", "sqlite://"})
    void aMistypedPathCreatesNoFile(String scheme) {
        Path typo = directory.resolve("semle.db");

        assertThat(keys("list", "--store", scheme + typo).failure()).contains("There is no SQLite file " + typo);
        assertThat(typo).doesNotExist();
    }

    @Test
    void aFileThatIsNotADatabaseIsLeftAlone() throws IOException {
        Path notes = Files.writeString(directory.resolve("notes.txt"), "Not a database. ".repeat(100));

        assertThat(keys("list", "--store", "sqlite:" + notes).failure()).contains(notes.toString());
        assertThat(notes).hasContent("Not a database. ".repeat(100));
    }

    @Test
    void aStoreInMemoryIsExplained() {
        assertThat(keys("list", "--store", "memory:").err()).contains("new and empty");
    }
}
