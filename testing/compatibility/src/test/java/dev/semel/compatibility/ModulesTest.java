package dev.semel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the published modules to the table in {@code docs/architecture.md}, and the BOM to them. */
class ModulesTest {
    private static final List<String> PUBLISHED =
            Published.all().stream().map(Published::name).toList();

    @ParameterizedTest
    @MethodSource("dev.semel.compatibility.Published#all")
    void dependsOnlyOnPublishedModulesFurtherDownTheTable(Published module) throws IOException {
        List<String> table = Pattern.compile("(?m)^\\| `(semel-[\\w-]+)` \\|")
                .matcher(Files.readString(Published.ROOT.resolve("docs/architecture.md")))
                .results()
                .map(row -> row.group(1))
                .filter(PUBLISHED::contains)
                .toList();
        List<String> below = List.of("semel-core");
        // The test kit stands beside the table: it builds on core, and nothing builds on it.
        if (!module.name().equals("semel-testkit")) {
            assertThat(table).containsOnlyOnce(module.name());
            below = table.subList(table.indexOf(module.name()) + 1, table.size());
        }

        assertThat(module.dependencies())
                .filteredOn(dependency -> dependency.startsWith("semel-"))
                .isSubsetOf(below);
    }

    @Test
    void theGatewayAndTheCheckerKnowNothingOfEachOther() {
        assertThat(Published.named("semel-gateway").dependencies()).doesNotContain("semel-check");
        assertThat(Published.named("semel-check").dependencies()).doesNotContain("semel-gateway", "vertx-core");
    }

    @Test
    void coreNeedsOnlySlf4jAndJspecify() {
        Published core = Published.named("semel-core");

        assertThat(core.dependencies()).containsExactlyInAnyOrder("slf4j-api", "jspecify");
        assertThat(core.descriptor().requires())
                .extracting(ModuleDescriptor.Requires::name)
                .filteredOn(name -> !name.startsWith("java."))
                .containsExactlyInAnyOrder("org.slf4j", "org.jspecify");
    }

    @Test
    void theBomListsEachPublishedModuleAndNothingElse() {
        assertThat(Published.inPom("core/semel-bom", "project/dependencyManagement/dependencies/dependency/artifactId"))
                .contains("semel-core")
                .containsExactlyInAnyOrderElementsOf(PUBLISHED);
    }

    @ParameterizedTest
    @MethodSource("dev.semel.compatibility.Published#all")
    void carriesTheLicence(Published module) {
        assertThat(module.classes().resolve("META-INF/LICENSE"))
                .hasSameBinaryContentAs(Published.ROOT.resolve("LICENSE"));
    }
}
