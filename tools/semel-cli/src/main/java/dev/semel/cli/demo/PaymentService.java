package dev.semel.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.semel.cli.shell.OutputFields;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/** A payment service in which every {@code POST /payments} charges. {@code GET /ledger} lists the charges. */
final class PaymentService implements AutoCloseable {
    private static final JsonFactory JSON = new JsonFactory();
    private static final int MAX_REQUEST_BYTES = 1024;
    private static final int MAX_CHARGES = 10_000;
    private static final int THREADS = 4;

    record Charge(String id, String customer, int amount) {
        String json() {
            return new OutputFields()
                    .add("id", id)
                    .add("customer", customer)
                    .add("amount", amount)
                    .json();
        }
    }

    private final List<Charge> ledger = new ArrayList<>();
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    private final AtomicBoolean dropNextPayment = new AtomicBoolean();
    private final HttpServer server;

    PaymentService() throws IOException {
        server = HttpServer.create(Loopback.anyPort(), 0);
        server.createContext("/", this::handle);
        server.setExecutor(threads);
        server.start();
    }

    URI url() {
        return Loopback.url(server.getAddress().getPort());
    }

    synchronized List<Charge> ledger() {
        return List.copyOf(ledger);
    }

    /** The next payment is read, and its connection dropped with neither a charge nor an answer. */
    void dropNextPayment() {
        dropNextPayment.set(true);
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            switch (exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath()) {
                case "POST /payments" -> pay(exchange);
                case "GET /ledger" ->
                    reply(
                            exchange,
                            200,
                            ledger().stream().map(Charge::json).collect(Collectors.joining(",\n ", "[", "]")));
                default -> refuse(exchange, 404, "There is POST /payments and GET /ledger");
            }
        }
    }

    private void pay(HttpExchange exchange) throws IOException {
        String customer = "";
        int amount = 0;
        try (JsonParser json = JSON.createParser(exchange.getRequestBody().readNBytes(MAX_REQUEST_BYTES))) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                if (token == JsonToken.VALUE_STRING && "customer".equals(json.currentName())) {
                    customer = json.getText();
                } else if (token == JsonToken.VALUE_NUMBER_INT && "amount".equals(json.currentName())) {
                    amount = json.getIntValue();
                }
            }
        } catch (JsonProcessingException e) {
            amount = 0;
        }
        if (customer.isEmpty() || amount <= 0) {
            refuse(exchange, 400, "Send JSON with a customer and a whole, positive amount, in at most 1 KiB");
            return;
        }
        if (dropNextPayment.getAndSet(false)) {
            return;
        }
        Optional<Charge> charge = charge(customer, amount);
        if (charge.isPresent()) {
            reply(exchange, 201, charge.get().json());
        } else {
            refuse(exchange, 507, "The ledger is full. Restart the demo");
        }
    }

    private synchronized Optional<Charge> charge(String customer, int amount) {
        if (ledger.size() == MAX_CHARGES) {
            return Optional.empty();
        }
        Charge charge = new Charge("ch_" + (ledger.size() + 1), customer, amount);
        ledger.add(charge);
        return Optional.of(charge);
    }

    private static void refuse(HttpExchange exchange, int status, String advice) throws IOException {
        reply(exchange, status, new OutputFields().add("error", advice).json());
    }

    private static void reply(HttpExchange exchange, int status, String json) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.sendResponseHeaders(status, -1);
            return;
        }
        byte[] body = (json + "\n").getBytes(UTF_8);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
