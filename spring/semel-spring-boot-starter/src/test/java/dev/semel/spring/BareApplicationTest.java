package dev.semel.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.Child;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;

/** Runs in other processes, where what the starter takes for optional is really missing. */
class BareApplicationTest {
    private static final String BASE = "spring-(aop|beans|context|core|expression|jcl|boot|boot-autoconfigure)"
            + "|commons-logging|jspecify|micrometer-(commons|observation)|slf4j-api|apache-mime4j-core|semel-.*"
            + "|jackson-(annotations|core|databind|datatype-.*)";
    private static final String JDBC = "spring-(jdbc|tx|boot-(jdbc|sql|transaction|persistence))|HikariCP|sqlite-jdbc";

    @Test
    void worksWithoutWebTransactionsOrSecurity() throws IOException {
        try (Child child = start(BASE, "-Dsemel.store=memory")) {
            assertThat(child.awaitLine("posted")).isEqualTo("posted by ann");
            assertThat(child.awaitLine("replayed")).isEqualTo("replayed: true");
        }
    }

    @Test
    void needsOnlyADataSourceAndLeavesOneRowEachAfterAKill(@TempDir Path directory) throws IOException {
        String url = "jdbc:sqlite:" + directory.resolve("shop.db");
        try (Child child = start(BASE + "|" + JDBC, "-Dstall=true", "-Dspring.datasource.url=" + url)) {
            child.awaitLine("stalled after the insert");
            child.kill();
        }

        Contexts.on(url, "Jackson")
                .withUserConfiguration(BareApplication.Orders.class)
                .run(context -> {
                    BareApplication.Orders orders = context.getBean(BareApplication.Orders.class);
                    long thisProcess = ProcessHandle.current().pid();

                    assertThat(orders.place("committed", BareApplication.items(), false))
                            .isNotEqualTo(thisProcess);
                    assertThat(orders.place("killed", BareApplication.items(), true))
                            .isEqualTo(thisProcess);
                    assertThat(context.getBean(JdbcTemplate.class)
                                    .queryForList("SELECT id FROM purchase", String.class))
                            .containsExactly("committed", "killed");
                });
    }

    private static Child start(String jars, String... options) throws IOException {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry ->
                        !entry.endsWith(".jar") || new File(entry).getName().matches("(" + jars + ")-\\d.*"))
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                classPath));
        command.addAll(List.of(options));
        command.add(BareApplication.class.getName());
        return Child.start("bare application", new ProcessBuilder(command));
    }
}
