package dev.semel.cli.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.cli.Run;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code semel proxy --check} on a file of the test's making. */
public abstract class ConfigFixture {
    static final Path EXAMPLE = Path.of("../..", "docs", "semel.yaml");
    public static final String UPSTREAM = "upstream: http://127.0.0.1:1\n";

    public final Map<String, String> variables = new HashMap<>();

    @TempDir
    Path directory;

    public Run check(String yaml, String... flags) {
        return check(yaml.getBytes(UTF_8), flags);
    }

    public Run check(byte[] yaml, String... flags) {
        try {
            Path file = Files.write(directory.resolve("semel.yaml"), yaml);
            List<String> arguments = new ArrayList<>(List.of("proxy", "--check", "--config", file.toString()));
            arguments.addAll(List.of(flags));
            return Run.semel(variables, arguments.toArray(String[]::new));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The indented lines under the heading that starts so. */
    static String under(String heading, Run run) {
        List<String> rows = run.lines().stream()
                .dropWhile(line -> !line.startsWith(heading))
                .skip(1)
                .takeWhile(line -> line.startsWith(" "))
                .toList();
        return String.join("\n", rows) + "\n";
    }
}
