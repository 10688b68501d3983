package dev.semel.cli.id;

import static dev.semel.cli.Run.semel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IdTest {
    @TempDir
    Path home;

    private Run newIds(String... flags) {
        String[] arguments =
                Stream.concat(Stream.of("id", "new"), Stream.of(flags)).toArray(String[]::new);
        return semel(Map.of("HOME", home.toString()), arguments);
    }

    @ParameterizedTest
    @ValueSource(strings = {"snowflake", "sequence"})
    void runsWithoutAStoreNeverCollideWhetherTogetherOrInTurn(String kind) {
        List<String> ids = new ArrayList<>();
        for (int round = 0; round < 2; round++) {
            Stream.generate(() -> CompletableFuture.supplyAsync(
                            () -> newIds("--kind", kind, "--count", "20000"), run -> new Thread(run).start()))
                    .limit(3)
                    .toList()
                    .forEach(run -> ids.addAll(run.join().lines()));
        }

        assertThat(ids.stream().distinct().count()).isEqualTo(120_000);
        assertThat(home.resolve(".local/state/semel/ids.db")).exists();
    }

    @Test
    void singleSequenceNumbersFollowEachOther() {
        assertThat(Stream.generate(() -> newIds("--kind", "sequence").out()).limit(3))
                .containsExactly("1\n", "2\n", "3\n");
    }

    @Test
    void theDefaultStoreFollowsXdgStateHome() {
        semel(Map.of("XDG_STATE_HOME", home.toString()), "id", "new").lines();

        assertThat(home.resolve("semel/ids.db")).exists();
    }

    @Test
    void aHomeThatCannotHoldTheStoreIsExplained() throws IOException {
        Files.createFile(home.resolve(".local"));

        assertThat(newIds().failure()).contains("Name another with --store");
    }

    @Test
    void aStoreInMemoryComesWithAWarning() {
        Run run = newIds("--store", "memory:");

        assertThat(run.lines()).hasSize(1);
        assertThat(run.err()).contains("another run can print the same IDs");
    }

    @ParameterizedTest
    @CsvSource({"uuid7,7", "uuid4,4"})
    void uuidsNeedNoStore(String kind, int version) {
        assertThat(newIds("--kind", kind, "--count", "100").lines())
                .hasSize(100)
                .doesNotHaveDuplicates()
                .allMatch(id -> UUID.fromString(id).version() == version);
        assertThat(home).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"snowflake", "uuid7"})
    void aNewIdDecodesToWhenItWasIssued(String kind) {
        Instant before = Instant.now().minusSeconds(1);
        String id = newIds("--kind", kind).out();

        String time =
                semel("id", "decode", id, "--json").json().get(0).get("time").asText();

        assertThat(Instant.parse(time)).isBetween(before, Instant.now().plusSeconds(10));
    }

    @ParameterizedTest
    @ValueSource(strings = {"discord", "1420070400000"})
    void decodesDiscordsPublishedExampleWithTheIdAsAString(String epoch) {
        assertThat(semel("id", "decode", "175928847299117063", "--epoch", epoch, "--json")
                        .lines())
                .containsExactly("{\"id\":\"175928847299117063\",\"kind\":\"snowflake\","
                        + "\"time\":\"2016-04-30T11:18:25.796Z\",\"dataCentre\":1,\"worker\":0,\"sequence\":7}");
    }

    @Test
    void twittersFirstIdIsItsEpoch() {
        assertThat(semel("id", "decode", "0", "--epoch", "twitter").out()).contains("2010-11-04T01:42:54.657Z");
    }

    @Test
    void decodesTheExampleOfRfc9562() {
        assertThat(semel("id", "decode", "017F22E2-79B0-7CC3-98C4-DC0C0C07398F").lines())
                .containsExactly(
                        "id    017f22e2-79b0-7cc3-98c4-dc0c0c07398f", "kind  uuid7", "time  2022-02-22T19:22:22.000Z");
    }
}
