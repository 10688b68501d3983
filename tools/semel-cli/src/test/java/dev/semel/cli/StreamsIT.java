package dev.semel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.semel.testing.Ports;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a real process writes, where the JVM and the libraries have their say too. */
class StreamsIT {
    @TempDir
    Path directory;

    @Test
    void knowsItsVersion() {
        assertThat(new Jar(directory).run("--version").out()).matches("semel \\d+\\.\\d+\\.\\S+\n");
    }

    @Test
    void headGetsItsLinesAndStandardErrorStaysEmpty() {
        ProcessBuilder pipeline = new Jar(directory).command(List.of("id", "new", "--count", "" + Long.MAX_VALUE));
        pipeline.environment().put("XDG_STATE_HOME", directory.toString());
        pipeline.command().addAll(0, List.of("bash", "-o", "pipefail", "-c", "\"$@\" | head -2", "bash"));

        Run run = Run.of(pipeline);

        assertThat(run.lines()).hasSize(2).allMatch(id -> id.matches("\\d+"));
        assertThat(run.err()).isEmpty();
    }

    @Test
    void aGatewayServesOnWhileNobodyReadsItsLogAndLosesNoLine() throws IOException {
        String upstream = "http://127.0.0.1:" + Ports.free();
        ProcessBuilder command = new Jar(directory).command(List.of("proxy", "--upstream", upstream, "--listen", "0"));
        command.command().addAll(0, List.of("bash", "-c", "head -c 1000000 /dev/zero >&2 & exec \"$@\"", "bash"));
        Process gateway = command.start();
        try (BufferedReader out = gateway.inputReader();
                BufferedReader log = gateway.errorReader()) {
            URI url = URI.create(out.readLine().split("[ ,]", -1)[2]);

            Reply reply = Sender.of("GET", url.resolve("/logged")).send();

            assertThat(reply.summary()).isEqualTo("502 upstream-unreachable");
            assertThat(log.lines().anyMatch(line -> line.contains("GET /logged: cannot reach")))
                    .isTrue();
        } finally {
            gateway.destroyForcibly();
        }
    }

    @Test
    void aFullDiskIsAFailure() {
        File full = new File("/dev/full");
        assumeTrue(full.exists());

        Run run = Run.of(
                new Jar(directory).command(List.of("schema", "--dialect", "h2")).redirectOutput(full));

        assertThat(run.failure()).contains("Could not write to standard output");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mysql://u:hunter@ADDRESS/db",
                "redis-cluster://:hunter@ADDRESS",
                "jdbc:postgresql://ADDRESS/a/b?password=hunter"
            })
    void noLibraryAddsToTheOneLineAboutABadStore(String form) {
        String url = form.replace("ADDRESS", "127.0.0.1:" + Ports.free());

        Run run = new Jar(directory).run("proxy", "--upstream", "http://127.0.0.1:1", "--listen", "0", "--store", url);

        assertThat(run.exit()).isPositive();
        assertThat(run.out() + run.err()).hasLineCount(1).startsWith("semel: ").doesNotContain("hunter");
    }
}
