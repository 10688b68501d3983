package dev.semel.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.semel.Listener;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.Semel;
import dev.semel.http.HttpRules;
import dev.semel.http.client.Reply;
import dev.semel.http.client.Result;
import dev.semel.http.client.RetryingClient;
import dev.semel.http.client.StatusQuery;
import dev.semel.jdbc.JdbcStore;
import dev.semel.store.Store;
import dev.semel.testkit.Relay;
import dev.semel.testkit.Relay.Fault;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Client, faulty network, gateway on SQLite, and a bank that debits every request that reaches it. */
class RetryingClientThroughGatewayTest {
    private static final Duration TRY_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration PAST_THE_TIMEOUT = ofMillis(1200);
    private static final int MAX_STORED_BYTES = 100;
    private static final List<String> PAYMENTS =
            IntStream.range(0, 1000).mapToObj(n -> "payment " + n).toList();

    private final HttpClient http = HttpClient.newHttpClient();
    private final Queue<String> debits = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Void> bankMayAnswer = new CompletableFuture<>();
    private final ExecutorService tellers = Executors.newCachedThreadPool();
    private final ExecutorService payers = Executors.newFixedThreadPool(40);
    private final AtomicInteger refusedAsCancelled = new AtomicInteger();
    private HttpServer bank;
    private Store store;
    private Semel semel;
    private Gateway gateway;
    private Relay relay;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        bank = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024);
        bank.createContext("/", this::debit);
        bank.setExecutor(tellers);
        bank.start();
        store = JdbcStore.sqlite(directory.resolve("semel.db"));
        semel = Semel.builder(store)
                .listener(new Listener() {
                    @Override
                    public void called(String operation, Outcome<?> outcome) {
                        if (outcome instanceof Outcome.Refused<?> refused
                                && refused.reason() == RefusedException.Reason.KEY_CANCELLED) {
                            refusedAsCancelled.incrementAndGet();
                        }
                    }
                })
                .build();
        gateway = Gateway.builder(
                        semel,
                        URI.create("http://127.0.0.1:" + bank.getAddress().getPort()))
                .listen("127.0.0.1", 0)
                .rules(HttpRules.builder().maxResponseBytes(MAX_STORED_BYTES).build())
                .start();
        relay = Relay.to("127.0.0.1", gateway.port());
    }

    @AfterEach
    void stop() {
        bankMayAnswer.complete(null);
        payers.shutdownNow();
        relay.close();
        gateway.close();
        semel.close();
        store.close();
        bank.stop(0);
        tellers.shutdownNow();
    }

    @Test
    void aThousandPaymentsThroughAFaultyNetworkMakeAThousandDebits() throws Exception {
        List<Result> results = payAll("Idempotency-Key");

        // The last delayed requests are still on their way.
        await().during(PAST_THE_TIMEOUT).atMost(ofMinutes(1)).until(() -> debits.size() >= PAYMENTS.size());
        assertThat(debits.stream().sorted())
                .containsExactlyElementsOf(PAYMENTS.stream().sorted().toList());
        List<Reply> replies = results.stream().map(result -> reply(result)).toList();
        assertThat(replies.stream().map(Reply::text)).containsExactlyElementsOf(PAYMENTS);
        assertThat(replies.stream().filter(Reply::isReplayed).count()).isGreaterThan(50);
    }

    @Test
    void theSameRunWithAKeyThatNobodyReadsDebitsManyTwice() throws Exception {
        payAll("X-Not-A-Key");

        assertThat(debits.size()).isGreaterThan(PAYMENTS.size() + 50);
    }

    @Test
    void aRefreshedTokenIsUnknownAndResumingWithTheFirstOneSucceeds() {
        RetryingClient client = RetryingClient.builder(http).build();
        reply(client.send(payment("rent").header("Authorization", "first").build(), "k 1"));

        assertThat(client.send(payment("rent").header("Authorization", "second").build(), "k 1"))
                .isInstanceOf(Result.Unknown.class);
        assertThat(reply(client.resume(
                                payment("rent").header("Authorization", "first").build(), "k 1"))
                        .isReplayed())
                .isTrue();
        assertThat(debits).containsExactly("rent");
    }

    @Test
    void aLostReceiptThatWasTooLargeToStoreIsStillASuccess() {
        relay.dropNextReply();

        Reply reply = reply(RetryingClient.builder(http)
                .build()
                .send(payment("x".repeat(MAX_STORED_BYTES + 1)).build()));

        assertThat(reply.status()).isEqualTo(201);
        assertThat(reply.isComplete()).isFalse();
        assertThat(debits).hasSize(1);
    }

    @Test
    void whileThePaymentIsRunningTheClientAsksInsteadOfSending() throws Exception {
        HttpRequest request = payment("slow").header("Authorization", "token").build();
        String key = "../a b+\"%";
        Future<Result> first =
                payers.submit(() -> RetryingClient.builder(http).build().send(request, key));
        await().atMost(ofMinutes(1)).until(() -> debits.contains("slow"));
        RetryingClient asking = RetryingClient.builder(http)
                .statusQuery(StatusQuery.semel(http))
                .build();
        relay.resetRoundTrips();

        Future<Result> second = payers.submit(() -> asking.resume(request, key));
        await().atMost(ofMinutes(1)).until(() -> relay.roundTrips() >= 3);
        bankMayAnswer.complete(null);

        assertThat(reply(first.get()).text()).isEqualTo("slow");
        assertThat(reply(second.get()).isReplayed()).isTrue();
        assertThat(second.get().tries()).isEqualTo(1);
        assertThat(debits).containsExactly("slow");
    }

    @Test
    void aRequestThatIsDelayedPastItsCancellationIsACertainFailure() throws Exception {
        // The request is dropped and delivered again by the test, so that it is certain to come second.
        relay.onEveryRequest(once(Fault.dropRequest()));
        HttpRequest request = payment("late").header("Authorization", "token").build();

        Result result = cancelling().build().send(request);

        assertThat(result).isInstanceOf(Result.Failure.class);
        assertThat(RetryingClient.builder(http)
                        .build()
                        .resume(request, result.key().orElseThrow()))
                .isInstanceOf(Result.Failure.class)
                .asString()
                .contains("key-cancelled");
        assertThat(debits).isEmpty();
    }

    @Test
    void aKeyThatTheGatewayDoesNotReadIsNeverReportedAsCancelled() {
        relay.dropNextReply();

        assertThat(cancelling()
                        .keyHeader("X-Not-A-Key")
                        .build()
                        .send(payment("rent").build()))
                .isInstanceOf(Result.Unknown.class);
    }

    @Test
    void withCancellingEveryPaymentEndsCertainAndOnlyTheSuccessesAreDebited() throws Exception {
        Random random = new Random(2);
        relay.onEveryRequest(() -> switch (random.nextInt(8)) {
            case 0, 1 -> Fault.delayRequest(PAST_THE_TIMEOUT);
            case 2 -> Fault.dropRequest();
            case 3 -> Fault.dropReply();
            default -> Fault.none();
        });
        RetryingClient client = cancelling().build();
        List<String> payments = PAYMENTS.subList(0, 80);
        List<Future<Result>> running = payments.stream()
                .map(text -> payers.submit(() -> client.send(payment(text).build())))
                .toList();
        List<String> paid = new ArrayList<>();
        for (int i = 0; i < payments.size(); i++) {
            Result result = running.get(i).get();
            assertThat(result).isNotInstanceOf(Result.Unknown.class);
            if (result instanceof Result.Success) {
                paid.add(payments.get(i));
            }
        }

        await().during(PAST_THE_TIMEOUT).atMost(ofMinutes(1)).until(() -> debits.size() >= paid.size());
        assertThat(debits).containsExactlyInAnyOrderElementsOf(paid).hasSizeLessThan(payments.size());
        System.out.printf(
                "%d payments, %d debited, %d late requests refused%n",
                payments.size(), paid.size(), refusedAsCancelled.get());
    }

    private RetryingClient.Builder cancelling() {
        return RetryingClient.builder(http)
                .tryTimeout(TRY_TIMEOUT)
                .maxTries(1)
                .backOff(ofMillis(10), ofMillis(100))
                .cancelAtDeadline(ofMinutes(2));
    }

    private static Supplier<Fault> once(Fault fault) {
        AtomicBoolean used = new AtomicBoolean();
        return () -> used.getAndSet(true) ? Fault.none() : fault;
    }

    /** Every other payment uses the status route. Of all requests, three in ten meet a fault. */
    private List<Result> payAll(String keyHeader) throws Exception {
        Random random = new Random(1);
        relay.onEveryRequest(() -> switch (random.nextInt(20)) {
            case 0, 1 -> Fault.dropRequest();
            case 2, 3 -> Fault.dropReply();
            case 4 -> Fault.delayRequest(PAST_THE_TIMEOUT);
            case 5 -> Fault.delayReply(PAST_THE_TIMEOUT);
            default -> Fault.none();
        });
        RetryingClient.Builder builder = RetryingClient.builder(http)
                .keyHeader(keyHeader)
                .tryTimeout(TRY_TIMEOUT)
                .backOff(ofMillis(10), ofMillis(500))
                .deadline(ofMinutes(4));
        List<RetryingClient> clients = List.of(
                builder.build(), builder.statusQuery(StatusQuery.semel(http)).build());
        List<Future<Result>> running = new ArrayList<>();
        for (String payment : PAYMENTS) {
            RetryingClient client = clients.get(running.size() % 2);
            running.add(payers.submit(() -> client.send(payment(payment).build())));
        }
        List<Result> results = new ArrayList<>();
        for (Future<Result> result : running) {
            results.add(result.get());
        }
        System.out.printf(
                "%s: %d payments, %d tries, %d debits%n",
                keyHeader,
                results.size(),
                results.stream().mapToInt(Result::tries).sum(),
                debits.size());
        return results;
    }

    private HttpRequest.Builder payment(String text) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + relay.port() + "/payments"))
                .POST(HttpRequest.BodyPublishers.ofString(text));
    }

    private static Reply reply(Result result) {
        assertThat(result).isInstanceOf(Result.Success.class);
        return ((Result.Success) result).reply();
    }

    private void debit(HttpExchange exchange) throws IOException {
        try (exchange) {
            byte[] body = exchange.getRequestBody().readAllBytes();
            String payment = new String(body, UTF_8);
            debits.add(payment);
            if (payment.equals("slow")) {
                bankMayAnswer.join();
            }
            exchange.sendResponseHeaders(201, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
