package dev.semel.cli.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.gateway.internal.config.Setting;
import dev.semel.gateway.internal.config.Setting.Scope;
import dev.semel.gateway.internal.config.SettingTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds docs/configuration.md to the table of settings. */
class SettingTableTest extends ConfigFixture {
    private static final Pattern CODE = Pattern.compile("`([^`]+)`");

    /** The text before the manual's table for each scope. */
    private static final Map<Scope, String> INTRODUCTIONS = Map.of(
            Scope.INHERITED, "These can also be set for a route:",
            Scope.ROUTE, "Only for a route:",
            Scope.GATEWAY, "Only at the top:");

    @ParameterizedTest
    @EnumSource(Scope.class)
    void theManualListsExactlyTheSettingsOfEachScope(Scope scope) throws IOException {
        List<String> documented = documentedRows(scope).stream()
                .flatMap(cells -> codeIn(cells[1]).stream())
                .filter(name -> !name.equals("path"))
                .toList();
        assertThat(documented)
                .containsExactlyInAnyOrderElementsOf(
                        SettingTable.rows(scope).stream().map(Setting::name).toList());
    }

    @Test
    void settingADocumentedDefaultChangesNothing() throws IOException {
        Map<String, String> defaults = new LinkedHashMap<>();
        for (Scope scope : List.of(Scope.GATEWAY, Scope.INHERITED)) {
            for (String[] cells : documentedRows(scope)) {
                List<String> values = codeIn(cells[2]);
                for (int i = 0; i < values.size(); i++) {
                    defaults.put(codeIn(cells[1]).get(i), values.get(i));
                }
            }
        }
        List<String> expected = check(UPSTREAM).lines();
        assertThat(defaults)
                .containsKeys("listen", "retention", "doubtful-statuses")
                .allSatisfy((name, value) -> assertThat(
                                check(UPSTREAM + name + ": " + value).lines())
                        .isEqualTo(expected));
    }

    /** Returns the cells of each row. The first cell, before the first bar, is empty. */
    private static List<String[]> documentedRows(Scope scope) throws IOException {
        return Files.readAllLines(Path.of("../../docs/configuration.md")).stream()
                .dropWhile(line -> !line.endsWith(INTRODUCTIONS.get(scope)))
                .dropWhile(line -> !line.startsWith("| `"))
                .takeWhile(line -> line.startsWith("|"))
                .map(line -> line.split("\\|"))
                .toList();
    }

    private static List<String> codeIn(String cell) {
        return CODE.matcher(cell).results().map(code -> code.group(1)).toList();
    }
}
