package dev.semel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The archive's {@code bin/semel}, with a Java that only reports how it was called. {@code scripts/outside} runs a real one. */
class ArchiveLauncherTest {
    private static final String JAVA = """
            #!/bin/sh
            if [ "$1" = -version ]; then
              echo 'Picked up JAVA_TOOL_OPTIONS: -Dfile.encoding=UTF-8' >&2
              echo "openjdk version \\"${VERSION:-17.0.1}\\" 2021-10-19" >&2
            else
              printf '%s\\n' "$@"
              exit 7
            fi
            """;

    @TempDir
    Path directory;

    private Path home;
    private Path launcher;
    private Path jdk;

    @BeforeEach
    void unpack() throws IOException {
        home = Files.createDirectory(directory.toRealPath().resolve("un packed"));
        Files.createDirectory(home.resolve("lib"));
        launcher = Files.copy(
                Published.ROOT.resolve("tools/distribution/src/archive/bin/semel"),
                Files.createDirectory(home.resolve("bin")).resolve("semel"),
                StandardCopyOption.COPY_ATTRIBUTES);
        jdk = directory.resolve("a jdk");
        Path bin = Files.createDirectories(jdk.resolve("bin"));
        assertThat(Files.writeString(bin.resolve("java"), JAVA).toFile().setExecutable(true))
                .isTrue();
        for (String tool : List.of("dirname", "readlink")) {
            Path real = Arrays.stream(System.getenv("PATH").split(":", -1))
                    .map(entry -> Path.of(entry, tool).toAbsolutePath())
                    .filter(Files::isExecutable)
                    .findFirst()
                    .orElseThrow();
            Files.createSymbolicLink(bin.resolve(tool), real);
        }
    }

    /** The lines of output, then the exit code. */
    private List<String> run(Path script, String... variables) {
        return run(List.of(script.toString(), "a b", "*"), variables);
    }

    private List<String> run(List<String> words, String... variables) {
        ProcessBuilder command = new ProcessBuilder(words).directory(directory.toFile());
        command.environment().clear();
        command.environment().put("PATH", jdk.resolve("bin").toString());
        for (String variable : variables) {
            command.environment().put(variable.split("=", 2)[0], variable.split("=", 2)[1]);
        }
        try (Child child = Child.start("bin/semel", command)) {
            int code = child.awaitExit();
            List<String> lines = new ArrayList<>(child.lines());
            lines.add("exit " + code);
            return lines;
        }
    }

    private static void assertRefusal(List<String> output, String reason) {
        assertThat(output).hasSize(2).endsWith("exit 1");
        assertThat(output.get(0)).startsWith("semel: ").contains(reason);
    }

    @Test
    void becomesJavaThroughLinksAndSpacesWithItsArgumentsWhole() throws IOException {
        Path first = Files.createSymbolicLink(jdk.resolve("first"), Path.of("../un packed/bin/semel"));
        Path second = Files.createSymbolicLink(directory.resolve("second"), first);

        assertThat(run(second, "JAVA_OPTS=-Xmx1g  *", "JAVA_HOME=" + jdk))
                .endsWith("-Xmx1g", "*", "-cp", home + "/lib/*", "dev.semel.cli.Main", "a b", "*", "exit 7");
    }

    @Test
    void onlyTheGatewayGetsTheOptimizingCompiler() {
        assertThat(run(launcher)).contains("-XX:TieredStopAtLevel=1");
        assertThat(run(List.of(launcher.toString(), "proxy")))
                .endsWith("proxy", "exit 7")
                .doesNotContain("-XX:TieredStopAtLevel=1");
    }

    @ParameterizedTest
    @CsvSource({"1.8.0_402, 8", "11.0.22, 11", "16-ea, 16"})
    void refusesAnOldJava(String version, int release) {
        assertRefusal(run(launcher, "VERSION=" + version), "is Java " + release + ". Install Java 17 or later");
    }

    @ParameterizedTest
    @CsvSource({"17", "25.0.1", "100-ea", "unheard-of"})
    void acceptsAnyOtherJava(String version) {
        assertThat(run(launcher, "VERSION=" + version)).endsWith("exit 7");
    }

    @Test
    void saysWhenJavaIsMissing() throws IOException {
        Files.delete(jdk.resolve("bin/java"));

        assertRefusal(run(launcher), "Java is not on PATH");
        assertRefusal(run(launcher, "JAVA_HOME=" + jdk), "has no bin/java");
    }

    @Test
    void saysWhenItWasCopiedAwayFromItsLibraries() throws IOException {
        Path copy = Files.copy(launcher, jdk.resolve("bin/semel"), StandardCopyOption.COPY_ATTRIBUTES);

        assertRefusal(run(copy), "link to bin/semel instead of copying it");
    }

    @Test
    void saysWhenItsDirectoryCannotBeOnAClassPath() throws IOException {
        Path moved = Files.move(home, directory.resolve("a:b"));

        assertRefusal(run(moved.resolve("bin/semel")), "colon");
    }
}
