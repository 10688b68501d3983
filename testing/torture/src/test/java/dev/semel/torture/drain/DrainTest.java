package dev.semel.torture.drain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.Server;
import dev.semel.torture.harness.StoreKind;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DrainTest {

    @Test
    void aBacklogDrainsOnceThroughARestartAndBesideParkedRecords() throws Exception {
        // Asking for the endpoint skips the test if there is no such server.
        StoreKind store =
                StoreKind.valueOf(Server.POSTGRESQL.endpoint().server().name());
        ByteArrayOutputStream output = new ByteArrayOutputStream();

        boolean passed = Drain.run(
                new DrainPlan(store, 3_000, 100, 1, 100),
                Path.of("target", "runs"),
                new PrintStream(output, true, UTF_8),
                new PrintStream(OutputStream.nullOutputStream(), true, UTF_8));

        assertThat(passed).as(output.toString(UTF_8)).isTrue();
        assertThat(new JsonObject(output.toString(UTF_8)).getMap())
                .containsEntry("checked", 3_200)
                .containsEntry("fault", "store-restart")
                .containsKey("parkedRatio");
    }

    @Test
    void aSecondEffectDoesNotMakeUpForAMissingOne() {
        assertThat(Drain.Verdict.of(3, IntStream.of(0, 1, 2))).isEqualTo(new Drain.Verdict(0, 0));
        assertThat(Drain.Verdict.of(3, IntStream.of(0, 0, 2))).isEqualTo(new Drain.Verdict(1, 1));
    }
}
