package dev.semel.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.semel.check.IdempotencyCheck;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shop's API under {@code semel check}. */
class CheckTest {
    private static IdempotencyCheck.Builder cart(URI url, int quantity) {
        return IdempotencyCheck.builder(url)
                .header("Content-Type", "application/json")
                .body("{\"customer\":\"Ann\",\"product\":\"HOUSE\",\"quantity\":" + quantity + "}");
    }

    /** The API has no list of orders, so this counts them. */
    private static HttpServer counting(RunningShop shop) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody()
                        .write(String.valueOf(shop.orders().size()).getBytes(UTF_8));
            }
        });
        server.start();
        return server;
    }

    @Test
    void placingChangingAndCancellingAnOrderAllPass(@TempDir Path directory) throws IOException {
        try (RunningShop shop = new RunningShop(RunningShop.sqliteIn(directory))) {
            HttpServer counter = counting(shop);
            try {
                URI count =
                        URI.create("http://127.0.0.1:" + counter.getAddress().getPort());
                cart(shop.url("/api/orders"), 2).effects(count).build().run().assertPassed();

                URI order = shop.url("/api/orders/" + shop.orders().get(0).id());
                String tag = "\"" + shop.orders().get(0).version() + "\"";
                Stream.of(
                                cart(order, 5).method("PUT").header("If-Match", tag),
                                IdempotencyCheck.builder(order).method("DELETE"))
                        .forEach(check -> check.effects(count)
                                .effectsLag(Duration.ZERO)
                                .build()
                                .run()
                                .assertPassed());
            } finally {
                counter.stop(0);
            }
        }
    }
}
