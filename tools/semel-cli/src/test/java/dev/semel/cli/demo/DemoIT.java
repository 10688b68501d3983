package dev.semel.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.cli.Jar;
import dev.semel.cli.Run;
import dev.semel.testing.Child;
import dev.semel.testing.http.Sender;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
    private static String paste(String line) {
        return String.join(
                "\n", Run.of(Jar.isolated(new ProcessBuilder("sh", "-c", line))).lines());
    }

    @Test
    void showsTheDoubleChargeAndItsCureThenServesItsCurlLines(@TempDir Path directory) {
        try (Child demo =
                Child.start("semel demo", new Jar(directory).command(List.of("demo", "--listen", "127.0.0.1:0")))) {
            demo.awaitLine("Press Ctrl-C");
            List<String> told = demo.lines();

            assertThat(String.join("\n", told)).contains("""
                    Without Semel
                      pay     no response: the connection was lost
                      retry   201 {"id":"ch_2","customer":"ada","amount":50}
                      ledger  ch_1 $50 + ch_2 $50  charged twice

                    With Semel in front of the same service
                      pay     no response: the connection was lost
                      retry   201 {"id":"ch_3","customer":"bob","amount":50}  Idempotent-Replayed: true
                      ledger  ch_3 $50  charged once
                    """, """
                      pay     502 outcome-unknown
                      retry   502 outcome-unknown
                    """);

            List<String> curl =
                    told.stream().filter(line -> line.startsWith("  curl ")).toList();
            assertThat(curl).hasSize(5);
            assertThat(paste(curl.get(0))).contains(" 201 ", "ch_4").doesNotContain("Replayed");
            assertThat(paste(curl.get(0))).contains(" 201 ", "ch_4", "Idempotent-Replayed: true");
            assertThat(paste(curl.get(1))).contains(" 422 ", "key-reused");
            assertThat(Run.parse(paste(curl.get(2))).get("state").asText()).isEqualTo("completed");
            assertThat(paste(curl.get(0).replace("order-1", "order-2").replace(":20}", ":")))
                    .contains(" 400 ", "Send JSON");
            assertThat(Run.parse(paste(curl.get(3))).findValuesAsText("customer"))
                    .containsExactly("ada", "ada", "bob", "you");

            assertThat(demo.lines()).isEqualTo(told);

            URI console = URI.create(told.stream()
                    .filter(line -> line.startsWith("  console "))
                    .findFirst()
                    .orElseThrow()
                    .strip()
                    .split(" +", -1)[1]);
            assertThat(Sender.of("GET", console.resolve("/")).send().text()).contains("In doubt");
            String token = console.getFragment().replace("token=", "Bearer ");
            String id = Run.parse(Sender.of("GET", console.resolve("/api/doubts"))
                            .with("Authorization", token)
                            .send()
                            .text())
                    .at("/records/0/id")
                    .asText();
            Sender.of("POST", console.resolve("/api/resolve"))
                    .with("Authorization", token)
                    .json("{\"id\":\"" + id + "\",\"outcome\":\"not-happened\",\"force\":true}")
                    .send();
            assertThat(paste(curl.get(4))).contains(" 201 ", "ch_5", "eve");

            demo.terminate();
            assertThat(demo.awaitExit()).isZero();
            assertThat(demo.lines())
                    .filteredOn(line -> line.contains("WARN"))
                    .allMatch(line -> line.contains("order-of-eve"));
        }
        assertThat(directory).isEmptyDirectory();
    }
}
