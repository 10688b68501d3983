package dev.semel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.cli.shell.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A command that has ended. */
public record Run(int exit, String out, String err) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Runs {@code semel} inside this JVM. */
    public static Run semel(String... arguments) {
        return semel(Map.of(), arguments);
    }

    public static Run semel(Map<String, String> environment, String... arguments) {
        return semel(environment, new byte[0], arguments);
    }

    public static Run semel(Map<String, String> environment, byte[] input, String... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(List.of(arguments), environment, new ByteArrayInputStream(input), out, err);
        int exit = Invocation.run(List.of(arguments), terminal);
        return new Run(exit, out.toString(UTF_8), err.toString(UTF_8));
    }

    /** Runs a process to its end. */
    public static Run of(ProcessBuilder command) {
        try {
            Path err = Files.createTempFile("semel-cli-", ".err");
            Process process = command.redirectError(err.toFile()).start();
            try {
                process.getOutputStream().close();
                String out = new String(process.getInputStream().readAllBytes(), UTF_8);
                return new Run(process.onExit().join().exitValue(), out, Files.readString(err));
            } finally {
                process.destroyForcibly();
                Files.delete(err);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The lines of a run that succeeded. */
    public List<String> lines() {
        assertThat(exit).as("the exit code of %s", this).isZero();
        return out.lines().toList();
    }

    /** The objects of a run that succeeded, one a line. */
    public List<JsonNode> json() {
        return lines().stream().map(Run::parse).toList();
    }

    /** The one line of a run that was refused as wrong usage. */
    public String usageError() {
        return errorLine(2);
    }

    /** The one line of a run that failed. */
    public String failure() {
        return errorLine(1);
    }

    private String errorLine(int expectedExit) {
        assertThat(exit).as("the exit code of %s", this).isEqualTo(expectedExit);
        assertThat(out).isEmpty();
        assertThat(err).hasLineCount(1).startsWith("semel: ").doesNotContain("Unexpected", "Exception");
        return err.strip();
    }

    public static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException e) {
            throw new AssertionError("Not JSON: " + json, e);
        }
    }
}
