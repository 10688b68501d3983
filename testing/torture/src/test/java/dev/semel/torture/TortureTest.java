package dev.semel.torture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.Server;
import dev.semel.torture.harness.Plan;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Short runs of the real thing. */
@Execution(ExecutionMode.CONCURRENT)
class TortureTest {
    private static final Path KEPT_LOGS = Path.of("target", "runs");

    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    @ParameterizedTest
    @CsvSource({
        "kafka, POSTGRESQL",
        "transactional, MYSQL",
        "gateway, REDIS",
        "ids, MARIADB",
        "leased,",
        "durable, POSTGRESQL",
        "cancel, MARIADB"
    })
    void semelDoublesNothingLosesNothingAndLeavesNothingStuck(String scenario, Server server) throws Exception {
        // Asking for the endpoint skips the test if there is no such server.
        String store =
                server == null ? "sqlite" : server.endpoint().server().name().toLowerCase(Locale.ROOT);

        int exitCode = torture(KEPT_LOGS, scenario + " --seconds 3 --store " + store);

        assertThat(exitCode).as(printed()).isZero();
        JsonObject json = lastLine();
        assertThat(List.of(json.getLong("doubled"), json.getLong("lost"), json.getLong("stuck")))
                .containsOnly(0L);
        assertThat(json.getLong("operations")).isGreaterThan(100);
        assertThat(json.getJsonObject("faultsByKind").getLong("store-restart", 0L))
                .isEqualTo(server == null ? 0 : 1);
    }

    @Test
    void theSameLoadWithoutSemelShowsDoublesAndTheirHistories(@TempDir Path logs) throws Exception {
        int exitCode = torture(logs, "leased --seconds 1 --unprotected");

        assertThat(exitCode).isEqualTo(1);
        assertThat(lastLine().getLong("doubled")).as(printed()).isPositive();
        assertThat(printed()).contains("DOUBLED: ", "was sent try 1");
        assertThat(logs).isDirectoryRecursivelyContaining("glob:**/findings.log");
    }

    @Test
    void takingAbsentForCancelledShowsKeysThatAreBothCancelledAndCarriedOut(@TempDir Path logs) throws Exception {
        int exitCode = torture(logs, "cancel --seconds 1 --unprotected");

        assertThat(exitCode).isEqualTo(1);
        assertThat(printed()).contains("LOST: it was both cancelled and carried out");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bank                           | There is no scenario bank
            leased --store oracle          | There is no store oracle
            transactional --store redis    | The scenario transactional needs a SQL store
            kafka --store redis            | The scenario kafka needs a SQL store
            leased --seconds 0             | --seconds takes a whole number from 1 to 600, not 0
            leased --seed soon             | --seed takes a whole number
            leased --seconds               | --seconds needs a value
            leased --gently                | There is no option --gently
            drain --seconds 5              | A drain has no option --seconds
            drain --operations 5           | --operations takes a whole number from 100 to 1000000, not 5
            """)
    void wrongUsageIsExplainedAndExitsWithTwo(String arguments, String message) throws Exception {
        assertThat(torture(KEPT_LOGS, arguments)).isEqualTo(2);
        assertThat(printed()).contains(message, "Usage: scripts/torture");
    }

    @Test
    void allIsEveryScenarioOnEveryStoreThatSuitsIt() {
        assertThat(Arguments.parse(List.of("all", "--seed", "100")))
                .hasSize(33)
                .map(Plan::toString)
                .startsWith("transactional --store sqlite --seconds 30 --seed 100")
                .contains("ids --store redis --seconds 10 --seed 122")
                .endsWith("cancel --store redis --seconds 30 --seed 132");
    }

    private int torture(Path logs, String arguments) throws Exception {
        PrintStream stream = new PrintStream(output, true, UTF_8);
        return new Torture(logs, stream, stream).run(List.of(arguments.split(" ")));
    }

    private String printed() {
        return output.toString(UTF_8);
    }

    private JsonObject lastLine() {
        List<String> lines = printed().lines().toList();
        return new JsonObject(lines.get(lines.size() - 1));
    }
}
