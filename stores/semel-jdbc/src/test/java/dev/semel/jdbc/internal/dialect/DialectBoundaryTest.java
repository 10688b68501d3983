package dev.semel.jdbc.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps a new database to one class and one constant. */
class DialectBoundaryTest {
    private static final Path SOURCES = Path.of("src/main/java/dev/semel/jdbc");

    /** The registry, and the list of products that claim to be a supported one. */
    private static final Set<String> EXEMPT = Set.of("Dialect.java", "UnsupportedProducts.java");

    @Test
    void noOtherSourceFileNamesADatabase() throws IOException {
        List<Path> shared;
        try (Stream<Path> files = Files.walk(SOURCES)) {
            shared = files.filter(Files::isRegularFile)
                    .filter(file -> !file.getParent().getParent().endsWith("internal/dialect"))
                    .filter(file -> !EXEMPT.contains(file.getFileName().toString()))
                    .toList();
        }
        Pattern database = Pattern.compile("(?i)postgres|innodb|"
                + DialectRegistry.all().map(SqlDialect::product).collect(Collectors.joining("|")));

        assertThat(shared).isNotEmpty().allSatisfy(file -> {
            String source = Files.readString(file);
            // JdbcStore.sqlite(path) is public API.
            String rest = file.endsWith("JdbcStore.java") ? source.replaceAll("(?i)sqlite", "") : source;
            assertThat(rest.lines().filter(database.asPredicate()))
                    .as("%s", file)
                    .isEmpty();
        });
    }
}
