package dev.semel.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.testing.http.Sender;
import java.net.URI;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrashTest {

    @Test
    void aCheckoutWhoseNodeIsKilledIsFinishedWithoutARetry(@TempDir Path directory) {
        String database = RunningShop.sqliteIn(directory);
        try (Child node = ChildJvm.of(Shop.class).start("--server.port=0", "--spring.datasource.url=" + database)) {
            URI home = URI.create(node.awaitLine("The shop is open").replaceFirst(".*http", "http"));
            String order = Sender.of("POST", home.resolve("/api/orders"))
                    .key("only-once")
                    .json("{\"customer\":\"Ada\",\"product\":\"HOUSE\",\"quantity\":2}")
                    .send()
                    .headers("Location")
                    .get(0);
            // The node never hears from the bank, so it cannot finish however late the kill comes.
            Sender.of("POST", home.resolve("/bank?losesResponses=true")).send();
            assertThat(Sender.of("POST", home.resolve(order + "/payment"))
                            .send()
                            .status())
                    .isEqualTo(202);
            RunningShop.until(
                    () -> Sender.of("GET", home.resolve("/bank")).send().text().contains("€19.00"));
            node.kill();
        }

        try (RunningShop restarted = new RunningShop(database)) {
            restarted.assertPaidOrders(1);
        }
    }
}
