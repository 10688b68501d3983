package dev.semel.servlet;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Semel;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The base of tests that run once in Tomcat and once in Jetty. */
@ParameterizedClass
@EnumSource(Container.class)
abstract class InEachContainer {
    static final String FORM = "application/x-www-form-urlencoded";

    @Parameter
    Container container;

    final Store store = MemoryStore.create();
    final Semel semel =
            Semel.builder(store).storeTimeout(Duration.ofSeconds(30)).build();
    final AtomicInteger runs = new AtomicInteger();
    final CountDownLatch release = new CountDownLatch(1);
    URI url;

    static void until(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60))
                .until(condition);
    }

    static List<String> summaries(Sender... requests) {
        return Stream.of(requests).map(request -> request.send().summary()).toList();
    }

    static ProtectedRequest protection(HttpServletRequest request) {
        return ProtectedRequest.of(request).orElseThrow();
    }

    static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    @AfterEach
    void close() {
        release.countDown();
        semel.close();
        store.close();
    }

    IdempotencyFilter.Builder filter() {
        return IdempotencyFilter.builder(semel);
    }

    void deploy(Container.Service service) {
        deploy(filter(), service);
    }

    /** Counts the requests that reach the handler, but not their later dispatches. */
    void deploy(IdempotencyFilter.Builder filter, Container.Service service) {
        url = container.deploy(filter.build(), (request, response) -> {
            if (request.getDispatcherType() == DispatcherType.REQUEST
                    && !request.getMethod().equals("GET")) {
                runs.incrementAndGet();
            }
            service.serve(request, response);
        });
    }

    Sender request(String method, String target) {
        return Sender.of(method, URI.create(url + target));
    }

    Sender post(String target) {
        return request("POST", target).key("k");
    }

    String state() {
        return request("GET", "/_semel/keys/k").send().text();
    }

    /** Sends a keyed request twice, checks that the second got the first's response, and returns that. */
    Reply assertReplayed(Sender request) {
        Reply first = request.send();
        Reply retry = request.send();
        assertThat(retry.summary()).isEqualTo(first.summary() + " replayed");
        assertThat(retry.body()).isEqualTo(first.body());
        for (String header : List.of("Content-Type", "Content-Language", "Location", "X-Own")) {
            assertThat(retry.headers(header)).as(header).isEqualTo(first.headers(header));
        }
        assertThat(runs).hasValue(1);
        return first;
    }

    /** Sends an empty POST with the key {@code k}, and resets the connection once the handler has it. */
    void postAndHangUp(String target) throws IOException {
        try (Socket client = new Socket(url.getHost(), url.getPort())) {
            String head = "POST " + target
                    + " HTTP/1.1\r\nHost: localhost\r\nIdempotency-Key: k\r\nContent-Length: 0\r\n\r\n";
            client.getOutputStream().write(head.getBytes(US_ASCII));
            until(() -> runs.get() == 1);
            client.setSoLinger(true, 0);
        }
    }
}
