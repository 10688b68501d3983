import com.sun.net.httpserver.HttpServer;
import java.io.BufferedReader;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs a launcher's {@code proxy} twice on one SQLite file, and fails unless the second replays the first's payment. */
public class GatewayProbe {
    public static void main(String[] arguments) throws Exception {
        AtomicInteger charges = new AtomicInteger();
        HttpServer service = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        service.createContext("/", exchange -> {
            byte[] body = ("charge " + charges.incrementAndGet()).getBytes(StandardCharsets.UTF_8);
            exchange.sendResponseHeaders(201, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        service.start();
        try {
            String upstream = "http://127.0.0.1:" + service.getAddress().getPort();
            expect("201 charge 1, replayed: false", payThrough(arguments[0], upstream));
            expect("201 charge 1, replayed: true", payThrough(arguments[0], upstream));
            expect(1, charges.get());
        } finally {
            service.stop(0);
        }
    }

    private static String payThrough(String launcher, String upstream) throws Exception {
        Path log = Path.of("gateway.log");
        Process gateway = new ProcessBuilder(launcher, "proxy", "--upstream", upstream, "--listen", "127.0.0.1:0")
                .redirectError(log.toFile())
                .start();
        CompletableFuture.delayedExecutor(3, TimeUnit.MINUTES).execute(gateway::destroyForcibly);
        try (BufferedReader output = gateway.inputReader()) {
            String ready = String.valueOf(output.readLine());
            expect(true, ready.startsWith("Listening on "));
            HttpRequest payment = HttpRequest.newBuilder(URI.create(ready.split("[ ,]")[2] + "/payments"))
                    .header("Idempotency-Key", "order-17")
                    .timeout(Duration.ofMinutes(1))
                    .POST(HttpRequest.BodyPublishers.ofString("{\"amount\":100}"))
                    .build();
            HttpResponse<String> response =
                    HttpClient.newHttpClient().send(payment, HttpResponse.BodyHandlers.ofString());
            gateway.toHandle().destroy();
            expect(0, gateway.waitFor());
            // How the JVM complains of native code or of sun.misc.Unsafe.
            expect(false, Files.readString(log).contains("WARNING: "));
            return response.statusCode() + " " + response.body() + ", replayed: "
                    + response.headers().firstValue("Idempotent-Replayed").orElse("false");
        } finally {
            gateway.destroyForcibly();
            System.err.print(Files.readString(log));
        }
    }

    private static void expect(Object expected, Object found) {
        if (!expected.equals(found)) {
            throw new AssertionError("Expected " + expected + ", but found " + found);
        }
    }
}
