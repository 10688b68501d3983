package com.example;

import dev.semel.spring.Idempotent;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Prints two answers to one key from an annotated method, and two from behind the filter. */
@SpringBootApplication
public class Main {
    public record Order(int number) {}

    @Service
    public static class Orders {
        private final AtomicInteger placed = new AtomicInteger();

        @Transactional
        @Idempotent(name = "place-order", key = "#cart")
        public Order place(String cart) {
            return new Order(placed.incrementAndGet());
        }
    }

    @RestController
    public static class Payments {
        private final AtomicInteger charged = new AtomicInteger();

        @PostMapping("/payments")
        public String pay() {
            return "charge " + charged.incrementAndGet();
        }
    }

    public static void main(String[] arguments) throws Exception {
        try (ConfigurableApplicationContext context =
                SpringApplication.run(Main.class, "--server.address=127.0.0.1", "--server.port=0")) {
            Orders orders = context.getBean(Orders.class);
            String port = context.getEnvironment().getProperty("local.server.port");
            System.out.printf(
                    "order %d, order %d, %s, %s%n",
                    orders.place("cart-17").number(), orders.place("cart-17").number(), pay(port), pay(port));
        }
    }

    private static String pay(String port) throws Exception {
        HttpRequest payment = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/payments"))
                .header("Idempotency-Key", "order-17")
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        return HttpClient.newHttpClient()
                .send(payment, HttpResponse.BodyHandlers.ofString())
                .body();
    }
}
