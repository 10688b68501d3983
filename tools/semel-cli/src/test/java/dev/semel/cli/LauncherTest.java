package dev.semel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The root script, in a make-believe checkout whose Java and Maven only report how they were called. */
class LauncherTest {
    private static final String JAVA = """
            [ "$1" = -version ] && echo "openjdk version \\"${JAVA_VERSION:-17.0.1}\\"" >&2 && exit
            case $1 in
              -XX:DumpLoadedClassList=*) echo "java/lang/Object${SEMEL_STORE:-}" > "${1#*=}"; exit ;;
              -Xshare:dump) cat classes > "${3#*=}"; exit "${DUMP_EXIT:-0}" ;;
            esac
            printf '%s\\n' "parent $PPID" "in $(pwd -P)" "$@"
            while [ "$1" != -jar ]; do shift; done
            cat "$2"
            """;
    private static final String MAVEN = """
            [ "$2" = --version ] && echo "Apache Maven ${MAVEN_VERSION:-3.9.10}" && exit
            echo build >> builds
            echo "Maven talks"
            printf 'half ' >> tools/semel-cli/target/semel.jar
            eval "${DURING_BUILD:-}"
            echo 'and whole' >> tools/semel-cli/target/semel.jar
            """;

    @TempDir
    Path directory;

    private Path checkout;
    private Path bin;
    private Path source;

    @BeforeEach
    void layOutACheckout() throws IOException {
        checkout = Files.createDirectory(directory.toRealPath().resolve("a checkout"));
        bin = Files.createDirectories(directory.resolve("jdk/bin"));
        source = Files.createDirectories(checkout.resolve("core/semel-core/src/main"))
                .resolve("A.java");
        Files.createFile(source);
        Files.createFile(checkout.resolve("pom.xml"));
        program(checkout.resolve("semel"), Files.readString(Path.of("../../semel")));
        program(bin.resolve("java"), "#!/bin/sh\n" + JAVA);
        program(bin.resolve("javac"), "#!/bin/sh\n");
        program(bin.resolve("mvn"), "#!/bin/sh\n" + MAVEN);
        for (String tool : "bash cat dirname find flock grep mkdir mv perl readlink rm sleep touch".split(" ", -1)) {
            for (Path real : onPath(tool).limit(1).toList()) {
                Files.createSymbolicLink(bin.resolve(tool), real);
            }
        }
    }

    private static Stream<Path> onPath(String tool) {
        return Arrays.stream(System.getenv("PATH").split(":", -1))
                .map(entry -> Path.of(entry, tool).toAbsolutePath())
                .filter(Files::isExecutable);
    }

    private static void program(Path file, String text) throws IOException {
        assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
    }

    /** Runs the script from outside the checkout, with these variables and no others. */
    private Run semel(String... variables) {
        return run(checkout.resolve("semel"), variables);
    }

    private Run run(Path script, String... variables) {
        return run(List.of(script.toString(), "a b", "*"), variables);
    }

    private Run run(List<String> words, String... variables) {
        ProcessBuilder command = new ProcessBuilder(words).directory(directory.toFile());
        command.environment().clear();
        command.environment().put("PATH", bin.toString());
        for (String variable : variables) {
            command.environment().put(variable.split("=", 2)[0], variable.split("=", 2)[1]);
        }
        return Run.of(command);
    }

    private int builds() throws IOException {
        return Files.readAllLines(checkout.resolve("builds")).size();
    }

    /** Makes the checkout and its jar an hour old, so that the next change is later on any file system. */
    private void age() throws IOException {
        FileTime past = FileTime.from(Instant.now().minusSeconds(3600));
        try (Stream<Path> files = Files.walk(checkout)) {
            for (Path file : files.toList()) {
                Files.setLastModifiedTime(file, past);
            }
        }
    }

    @Test
    void buildsThenBecomesJavaInTheCallersDirectoryEvenThroughLinks() throws IOException {
        Files.createSymbolicLink(bin.resolve("first"), Path.of("../../a checkout/semel"));
        Path link = Files.createSymbolicLink(directory.resolve("second"), bin.resolve("first"));

        Run run = run(link, "JAVA_OPTS=-Xmx1g  *");

        assertThat(run.lines())
                .containsExactly(
                        "parent " + ProcessHandle.current().pid(),
                        "in " + directory.toRealPath(),
                        "-XX:+ExitOnOutOfMemoryError",
                        "-XX:TieredStopAtLevel=1",
                        "-Xmx1g",
                        "*",
                        "-jar",
                        checkout.resolve("tools/semel-cli/target/semel.jar").toString(),
                        "a b",
                        "*",
                        "half and whole");
        assertThat(run.err()).contains("Maven talks");
    }

    @Test
    void onlyTheGatewayGetsTheOptimizingCompiler() {
        assertThat(run(List.of(checkout.resolve("semel").toString(), "proxy")).out())
                .contains("proxy")
                .doesNotContain("TieredStopAtLevel");
    }

    @Test
    void theClassArchiveIsUsedOnlyWithTheJavaAndTheJarThatItWasMadeFor() throws IOException {
        Path archive = checkout.resolve("tools/semel-cli/target/semel.jsa");
        assertThat(semel("DURING_BUILD=sleep 0.1", "SEMEL_STORE=production").lines())
                .contains("-XX:SharedArchiveFile=" + archive);
        assertThat(archive).content().doesNotContain("production");

        assertThat(semel("JAVA_VERSION=25").out()).doesNotContain("SharedArchiveFile");
        assertThat(semel("JAVA_OPTS=-XX:+UseZGC").out()).doesNotContain("SharedArchiveFile");
        checkout = Files.move(checkout, directory.resolve("moved"));
        assertThat(semel().out()).endsWith("half and whole\n").doesNotContain("SharedArchiveFile");
    }

    @Test
    void aFailureToArchiveClassesLeavesNoArchiveAndStopsNothing() {
        assertThat(semel("DUMP_EXIT=134").out()).endsWith("half and whole\n").doesNotContain("SharedArchiveFile");
        assertThat(checkout.resolve("tools/semel-cli/target")).isDirectoryNotContaining("glob:**.jsa");
    }

    @Test
    void needsNoMavenAndSaysNothingWhenOnlyTestsHaveChanged() throws IOException {
        semel();
        age();
        Files.createDirectories(checkout.resolve("core/semel-core/src/test"));
        Files.delete(bin.resolve("mvn"));

        assertThat(semel()).extracting(Run::exit, Run::err).containsExactly(0, "");
    }

    @Test
    void buildsAgainAfterASourceOrAPomIsChangedOrDeleted() throws IOException {
        semel();
        for (Path file : List.of(source, checkout.resolve("pom.xml"))) {
            age();
            Files.writeString(file, "changed");
            assertThat(semel().out()).endsWith("*\nhalf and whole\n");
        }
        age();
        Files.delete(source);
        semel();

        assertThat(builds()).isEqualTo(4);
    }

    @Test
    void aFileSavedDuringTheBuildIsBuiltNextTime() throws IOException {
        semel("DURING_BUILD=sleep 1; touch pom.xml");
        semel();

        assertThat(builds()).isEqualTo(2);
    }

    @Test
    void theJarOfAFailedBuildIsNeverRun() {
        Run failed = semel("DURING_BUILD=exit 1");

        assertThat(failed).extracting(Run::exit, Run::out).containsExactly(1, "");
        assertThat(failed.err()).endsWith("semel: The build failed. Maven's reasons are above\n");
        assertThat(semel().out()).endsWith("*\nhalf and whole\n");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void severalAtOnceBuildOnceWithOrWithoutFlock(boolean withFlock) throws IOException {
        if (!withFlock) {
            assumeTrue(Files.exists(bin.resolve("perl")));
            Files.deleteIfExists(bin.resolve("flock"));
        }
        List<CompletableFuture<Run>> runs = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> semel("DURING_BUILD=sleep 0.5"), run -> new Thread(run).start()))
                .limit(5)
                .toList();

        assertThat(runs).allSatisfy(run -> assertThat(run.join().out()).endsWith("*\nhalf and whole\n"));
        assertThat(builds()).isEqualTo(1);
    }

    @Test
    void javaHomeWinsOverThePath() {
        assertThat(semel("JAVA_HOME=" + checkout).failure()).contains("JAVA_HOME is " + checkout, "no bin/java");
        assertThat(semel("JAVA_HOME=" + bin.getParent()).exit()).isZero();
    }

    @Test
    void explainsAToolThatIsTooOld() {
        assertThat(semel("JAVA_VERSION=1.8.0_402").failure()).contains("is Java 8", "JDK 17 or later");
        assertThat(semel("JAVA_VERSION=11.0.2").failure()).contains("is Java 11");
        assertThat(semel("MAVEN_VERSION=3.6.0").failure()).contains("Maven 3.6.0 is too old");
        assertThat(semel("JAVA_VERSION=25", "MAVEN_VERSION=4.0.0-rc-4").exit()).isZero();
    }

    @Test
    void explainsAToolThatIsMissing() throws IOException {
        Files.delete(bin.resolve("mvn"));
        assertThat(semel().failure()).contains("Maven is not on PATH");
        Files.delete(bin.resolve("javac"));
        assertThat(semel().failure()).contains("no compiler");
        Files.delete(bin.resolve("java"));
        assertThat(semel().failure()).contains("Java is not on PATH");
    }
}
