package dev.semel.cli.demo;

import dev.semel.cli.demo.PaymentService.Charge;
import dev.semel.cli.shell.ShellWords;
import dev.semel.cli.shell.Terminal;
import dev.semel.internal.Text;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Help.Ansi;

/** Pays over a network that loses a response, and prints the real responses and the real ledger. */
final class DemoScript {
    private static final int AMOUNT = 50;
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final Terminal terminal;
    private final PaymentService service;
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    DemoScript(Terminal terminal, PaymentService service) {
        this.terminal = terminal;
        this.service = service;
    }

    void run(URI gateway, URI console) throws IOException, InterruptedException {
        terminal.println("");
        terminal.println("A customer pays $" + AMOUNT + ". The network loses the response, so the client tries again.");
        heading("Without Semel");
        payWithOneRetry(service.url(), "ada");
        heading("With Semel in front of the same service");
        payWithOneRetry(gateway, "bob");
        heading("When the service dies mid-request, Semel does not guess");
        service.dropNextPayment();
        row("pay", refusal(payment(gateway, "eve")));
        row("retry", refusal(payment(gateway, "eve")));
        row("console", styled("bold,cyan", console.toString()) + "  has eve's payment in doubt, for you to settle");
        suggestCommands(gateway);
    }

    private static HttpRequest payment(URI server, String customer) {
        return HttpRequest.newBuilder(server.resolve("/payments"))
                .timeout(TIMEOUT)
                .header("Content-Type", "application/json")
                .header("Idempotency-Key", "order-of-" + customer)
                .POST(HttpRequest.BodyPublishers.ofString(order(customer, AMOUNT)))
                .build();
    }

    /** Sends the request, and returns the status and the problem's code. */
    private String refusal(HttpRequest request) throws InterruptedException {
        return send(request).replaceAll("\\{.*?\"code\":\"([a-z-]+)\".*", "$1");
    }

    private void payWithOneRetry(URI server, String customer) throws IOException, InterruptedException {
        try (ResponseDroppingProxy proxy = new ResponseDroppingProxy(server)) {
            HttpRequest request = payment(proxy.url(), customer);
            row("pay", send(request));
            row("retry", send(request));
        }
        List<Charge> charges = service.ledger().stream()
                .filter(charge -> charge.customer().equals(customer))
                .toList();
        String entries = charges.stream()
                .map(charge -> charge.id() + " $" + charge.amount())
                .collect(Collectors.joining(" + "));
        row("ledger", entries + "  " + verdict(charges.size()));
    }

    private String send(HttpRequest request) throws InterruptedException {
        try {
            HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
            String replayed = response.headers()
                    .firstValue("Idempotent-Replayed")
                    .map(value -> "  Idempotent-Replayed: " + value)
                    .orElse("");
            return Text.escape(response.statusCode() + " " + response.body().strip() + replayed);
        } catch (IOException e) {
            return styled("yellow", "no response: the connection was lost");
        }
    }

    private static String verdict(int charges) {
        return switch (charges) {
            case 1 -> styled("bold,green", "charged once");
            case 2 -> styled("bold,red", "charged twice");
            default -> styled("bold,red", "charged " + charges + " times");
        };
    }

    private void suggestCommands(URI gateway) {
        heading("Your turn. The gateway is listening on " + gateway);
        suggest("Pay. Send it as often as you like: it charges once.", curl(gateway, "order-1", order("you", 20)));
        suggest("The same key with another amount is refused.", curl(gateway, "order-1", order("you", 99)));
        suggest("Ask what became of the key.", "curl " + ShellWords.quote(gateway + "/_semel/keys/order-1"));
        suggest("See the service's own ledger.", "curl " + ShellWords.quote(gateway + "/ledger"));
        suggest(
                "Settle eve's payment in the console, then retry it.",
                curl(gateway, "order-of-eve", order("eve", AMOUNT)));
        terminal.println("For your own service: semel proxy --upstream http://127.0.0.1:3000");
        terminal.println("Press Ctrl-C to stop.");
        terminal.flush();
    }

    private static String curl(URI gateway, String key, String order) {
        return "curl -i " + ShellWords.quote(gateway + "/payments") + " -H 'Idempotency-Key: " + key + "'"
                + " -H 'Content-Type: application/json' -d " + ShellWords.quote(order);
    }

    private static String order(String customer, int amount) {
        return "{\"customer\":\"" + customer + "\",\"amount\":" + amount + "}";
    }

    private void heading(String text) {
        terminal.println("");
        terminal.println(styled("bold", text));
        terminal.flush();
    }

    private void row(String label, String text) {
        terminal.println("  %-8s%s".formatted(label, text));
        terminal.flush();
    }

    private void suggest(String purpose, String command) {
        terminal.println("  " + purpose);
        terminal.println("  " + styled("cyan", command));
        terminal.println("");
    }

    /** Returns the text in colour on a terminal, unless {@code NO_COLOR} is set. */
    private static String styled(String style, String text) {
        return Ansi.AUTO.string("@|" + style + " " + text + "|@");
    }
}
