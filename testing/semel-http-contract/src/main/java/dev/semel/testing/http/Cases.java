package dev.semel.testing.http;

import dev.semel.Semel;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;

/** What every group of the {@link HttpContract} needs: a deployment, and a count of what reached its handler. */
abstract class Cases {
    final List<ReceivedRequest> received = new CopyOnWriteArrayList<>();

    /** The held handler answers once this is open. */
    final CountDownLatch release = new CountDownLatch(1);

    /** Answers 201 with the number of runs so far, so that a second run shows in the body. */
    final Handler counting = request -> Reply.of(201, "run " + received.size());

    final Handler held = request -> {
        release.await();
        return counting.handle(request);
    };

    private final HttpContract contract;
    private final List<AutoCloseable> opened = new ArrayList<>();
    private @Nullable GatedStore store;
    private @Nullable URI url;

    Cases(HttpContract contract) {
        this.contract = contract;
    }

    static void until(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInterval(Duration.ofMillis(10))
                .atMost(Sender.TIMEOUT)
                .until(condition);
    }

    static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    void deploy(Handler handler) throws Exception {
        deploy(setup -> {}, handler);
    }

    void deploy(Consumer<Setup> changes, Handler handler) throws Exception {
        store = new GatedStore(contract.openStore());
        Semel semel = Semel.builder(store).storeTimeout(Duration.ofSeconds(30)).build();
        opened.addAll(List.of(semel, store));
        Setup setup = new Setup(semel);
        changes.accept(setup);
        Deployment deployment = contract.deploy(setup, request -> {
            received.add(request);
            return handler.handle(request);
        });
        opened.addAll(0, deployment.parts());
        url = deployment.url();
    }

    @AfterEach
    void undeploy() throws Exception {
        release.countDown();
        for (AutoCloseable part : opened) {
            part.close();
        }
    }

    GatedStore store() {
        return Objects.requireNonNull(store);
    }

    Sender request(String method, String target) {
        return Sender.of(method, URI.create(url + target));
    }

    Sender post() {
        return request("POST", "/pay");
    }

    Reply statusOf(String encodedKey) {
        return request("GET", "/_semel/keys/" + encodedKey).send();
    }

    /** Opens a connection and sends these lines, then an empty one. */
    Socket sendHead(String... lines) throws IOException {
        return sendHeadTo(Objects.requireNonNull(url).getAuthority(), lines);
    }

    /** Does the same with this text in the {@code Host} header. The connection still goes to the deployment. */
    Socket sendHeadTo(String host, String... lines) throws IOException {
        URI address = Objects.requireNonNull(url);
        Socket socket = new Socket(address.getHost(), address.getPort());
        opened.add(0, socket);
        socket.setSoTimeout((int) Sender.TIMEOUT.toMillis());
        String head = String.join("\r\n", lines) + "\r\nHost: " + host + "\r\n\r\n";
        socket.getOutputStream().write(head.getBytes(StandardCharsets.ISO_8859_1));
        return socket;
    }
}
