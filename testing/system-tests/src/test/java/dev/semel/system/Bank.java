package dev.semel.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A bank that debits every request that it gets, run as a process of its own, and a client for it. */
final class Bank {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String url;

    Bank(String url) {
        this.url = url;
    }

    String debit(String reference, String order) throws IOException, InterruptedException {
        return send("debit", reference + " " + order);
    }

    /** A debit that is stuck inside the bank, and goes through just after somebody has looked for it in vain. */
    void debitSlowly(String reference, String order) throws IOException, InterruptedException {
        send("queue", reference + " " + order);
    }

    Optional<String> lookUp(String reference) throws IOException, InterruptedException {
        return Optional.of(send("find", reference + " -")).filter(receipt -> !receipt.isEmpty());
    }

    List<String> receiptsOf(String order) throws IOException, InterruptedException {
        return send("ledger", "- " + order).lines().toList();
    }

    private String send(String action, String body) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + "/" + action))
                .POST(HttpRequest.BodyPublishers.ofString(body))
                .build();
        return http.send(request, HttpResponse.BodyHandlers.ofString()).body();
    }

    public static void main(String[] arguments) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", new Ledger()::handle);
        server.start();
        System.out.println("http://127.0.0.1:" + server.getAddress().getPort());
    }

    private record Debit(String reference, String order, String receipt) {}

    /** Used by the server's one thread. */
    private static final class Ledger {
        private final List<Debit> debits = new ArrayList<>();
        private final List<Debit> stuck = new ArrayList<>();
        private int receipts;

        void handle(HttpExchange exchange) throws IOException {
            String[] words = new String(exchange.getRequestBody().readAllBytes(), UTF_8).split(" ", 2);
            byte[] answer = answer(exchange.getRequestURI().getPath(), words[0], words[1])
                    .getBytes(UTF_8);
            exchange.sendResponseHeaders(200, answer.length == 0 ? -1 : answer.length);
            exchange.getResponseBody().write(answer);
            exchange.close();
        }

        private String answer(String path, String reference, String order) {
            if (path.equals("/ledger")) {
                return String.join(
                        "\n",
                        debits.stream()
                                .filter(debit -> debit.order().equals(order))
                                .map(Debit::receipt)
                                .toList());
            }
            if (path.equals("/find")) {
                Optional<Debit> found = debits.stream()
                        .filter(debit -> debit.reference().equals(reference))
                        .findFirst();
                stuck.stream()
                        .filter(debit -> debit.reference().equals(reference))
                        .forEach(debits::add);
                stuck.removeAll(debits);
                return found.map(Debit::receipt).orElse("");
            }
            Debit debit = new Debit(reference, order, "receipt-" + ++receipts);
            (path.equals("/queue") ? stuck : debits).add(debit);
            return debit.receipt();
        }
    }
}
