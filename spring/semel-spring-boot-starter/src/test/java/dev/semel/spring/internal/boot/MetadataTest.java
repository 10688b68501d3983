package dev.semel.spring.internal.boot;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.ClassUtils;

/** Checks the metadata that the build generates for IDEs, and the manual's tables, against the properties. */
class MetadataTest {

    @Test
    void describesEveryPropertyWithItsTypeAndDefault() throws IOException {
        List<String> described = new ArrayList<>();
        try (InputStream json = metadata()) {
            for (JsonNode property : new ObjectMapper().readTree(json).get("properties")) {
                assertThat(property.path("description").asText()).endsWith(".");
                described.add(property.get("name").asText() + " "
                        + property.get("type").asText() + " "
                        + property.path("defaultValue").asText());
            }
        }

        assertThat(described)
                .filteredOn(line -> line.startsWith("semel."))
                .containsExactlyInAnyOrderElementsOf(
                        declared("semel.", SemelProperties.class).toList());
    }

    @Test
    void includesWhatIsWrittenByHand() throws IOException {
        try (InputStream json = metadata()) {
            JsonNode all = new ObjectMapper().readTree(json);

            assertThat(all.get("properties").findValuesAsText("name")).contains("management.health.semel.enabled");
            assertThat(all.get("hints").findValuesAsText("name")).contains("semel.jdbc.data-source");
        }
    }

    @Test
    void theManualNamesEveryProperty() throws IOException {
        String manual = Files.readString(Path.of("../../docs/spring.md"));

        assertThat(Stream.concat(
                        declared("semel.", SemelProperties.class), declared("", SemelProperties.PathRule.class)))
                .allSatisfy(line -> assertThat(manual).contains("`" + line.substring(0, line.indexOf(' ')) + "`"));
    }

    private static InputStream metadata() throws IOException {
        String ownClass =
                SemelProperties.class.getResource("SemelProperties.class").toString();
        return URI.create(ownClass.replaceFirst(
                        "dev/semel/spring/internal/.*", "META-INF/spring-configuration-metadata.json"))
                .toURL()
                .openStream();
    }

    private static Stream<String> declared(String prefix, Class<?> group) {
        return Stream.of(group.getDeclaredConstructors()[0].getParameters()).flatMap(parameter -> {
            String name =
                    prefix + parameter.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
            if (parameter.getType().isRecord()) {
                return declared(name + ".", parameter.getType());
            }
            String type = parameter.getType().isPrimitive()
                    ? ClassUtils.resolvePrimitiveIfNecessary(parameter.getType())
                            .getName()
                    : parameter.getParameterizedType().getTypeName();
            DefaultValue value = parameter.getAnnotation(DefaultValue.class);
            return Stream.of(name + " " + type + " " + (value == null ? "" : String.join(",", value.value())));
        });
    }
}
