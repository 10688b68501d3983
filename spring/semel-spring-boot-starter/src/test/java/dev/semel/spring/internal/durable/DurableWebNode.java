package dev.semel.spring.internal.durable;

import dev.semel.spring.Runs;
import dev.semel.spring.WebApp;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;

/** A web application with the default filter. It sends itself an order, and stalls after the charge until it is killed. */
final class DurableWebNode {
    static final String CART = "web-cart";

    private DurableWebNode() {}

    public static void main(String[] arguments) {
        DurableShop.BEFORE.put(CART + "ship", () -> {
            System.out.println("stalled after the charge");
            Runs.gate("never").join();
        });
        try (WebApp app = start(arguments[0])) {
            order(app);
        }
    }

    static WebApp start(String jdbcUrl) {
        return WebApp.start(
                List.of(
                        "spring.datasource.url=" + jdbcUrl,
                        "semel.lease=3s",
                        "semel.sweep-interval=20ms",
                        "checkout.wait=0s"),
                DurableShop.class,
                DurableShop.Steps.class,
                DurableWebTest.Orders.class);
    }

    static HttpResponse<String> order(WebApp app) {
        return app.client(Map.of("X-API-Key", "ann"))
                .post("/orders", "key-1", "{\"id\":\"" + CART + "\",\"item\":\"tea\"}");
    }
}
