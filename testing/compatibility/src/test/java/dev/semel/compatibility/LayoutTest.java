package dev.semel.compatibility;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the packages and the repository's root small enough to take in at a glance. */
class LayoutTest {
    private static final int MAX_FILES_IN_A_PACKAGE = 22;
    private static final int MAX_FOLDERS_OF_MODULES = 8;

    @ParameterizedTest
    @MethodSource("dev.semel.compatibility.Published#all")
    void everyPackageIsSmallOrHoldsOnlyApi(Published module) throws IOException {
        Set<String> exported = module.api();
        Map<String, List<Path>> packages;
        try (Stream<Path> files = Files.walk(module.sources())) {
            packages = files.filter(file -> file.getFileName().toString().matches("\\w+\\.java"))
                    .collect(groupingBy(file -> packageOf(module.sources().relativize(file))));
        }

        assertThat(packages).isNotEmpty();
        assertThat(packages.keySet())
                .as("the packages with more than %s source files", MAX_FILES_IN_A_PACKAGE)
                .filteredOn(name -> packages.get(name).size() > MAX_FILES_IN_A_PACKAGE)
                .filteredOn(name ->
                        !exported.contains(name) || !packages.get(name).stream().allMatch(LayoutTest::isPublic))
                .isEmpty();
    }

    @Test
    void everyModuleIsInOneOfAFewFolders() {
        List<Path> modules = Published.inPom(".", "project/modules/module").stream()
                .map(Path::of)
                .toList();

        assertThat(modules).isNotEmpty().allMatch(module -> module.getNameCount() == 2, "is in a group's folder");
        assertThat(modules.stream().map(Path::getParent).distinct()).hasSizeLessThanOrEqualTo(MAX_FOLDERS_OF_MODULES);
    }

    private static String packageOf(Path source) {
        return String.valueOf(source.getParent()).replace('/', '.');
    }

    private static boolean isPublic(Path source) {
        try (Stream<String> lines = Files.lines(source)) {
            return lines.anyMatch(line -> line.startsWith("public "));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
