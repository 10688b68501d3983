package dev.semel.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Semel;
import dev.semel.gateway.Gateway;
import dev.semel.jdbc.JdbcStore;
import dev.semel.testing.Child;
import dev.semel.testing.Chromium;
import dev.semel.testing.Programs;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.ReceivedRequest;
import dev.semel.testing.http.Reply;
import dev.semel.testkit.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.openqa.selenium.chrome.ChromeDriver;

/**
 * Real clients retry through nginx and a gateway on its default settings, after the first response is lost. The service
 * knows nothing of keys, and acts on every request.
 */
class RealClientsTest {
    private static final String LOOPBACK = "127.0.0.1";
    private static final String REPLAY = "effect_1 replayed=true";

    private static final String STRIPE = """
            const url = new URL(process.argv[1]);
            const stripe = require('stripe')('sk_test_1', {host: url.hostname, port: url.port, protocol: 'http'});
            (async () => {
              await stripe.balance.retrieve(); // So that the next request carries telemetry.
              const charge = await stripe.charges.create(
                {amount: 500, currency: 'eur', metadata: {note: 'a b'}}, {stripeAccount: 'acct_north'});
              console.log(charge.id, 'replayed=' + charge.lastResponse.headers['idempotent-replayed']);
              process.exit(); // The SDK leaves the failed try's connection open.
            })();
            """;

    /** This SDK makes no key of its own. */
    private static final String OPENAI = """
            const {OpenAI} = require('openai');
            const openai = new OpenAI({apiKey: 'sk-1', organization: 'org-north', baseURL: process.argv[1] + '/v1'});
            openai.chat.completions
              .create({model: 'any', messages: [{role: 'user', content: 'Hello'}]}, {headers: {'Idempotency-Key': 'k'}})
              .withResponse()
              .then(({data, response}) => console.log(data.id, 'replayed=' + response.headers.get('idempotent-replayed')));
            """;

    /** Chromium itself sends a request again if a connection that it had used before is reset. */
    private static final String PAGE_SCRIPT = """
            const done = arguments[0];
            (async () => {
              for (let tries = 1; tries <= 5; tries++) {
                document.cookie = '_ga=GA1.1.' + tries;
                const response = await fetch('/v1/orders', {
                  method: 'POST',
                  headers: {'Idempotency-Key': 'k', 'Content-Type': 'application/json'},
                  body: '{"amount":500}'
                }).catch(() => null);
                if (response?.ok) {
                  return (await response.json()).id + ' replayed=' + response.headers.get('Idempotent-Replayed');
                }
                await new Promise(resume => setTimeout(resume, 500));
              }
            })().then(done);
            """;

    /** Where the first response is lost. */
    enum Loss {
        /** The client gets nginx's own 502. */
        BEHIND_NGINX,
        /** The client's connection is reset. */
        BEFORE_NGINX
    }

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final List<ReceivedRequest> effects = new CopyOnWriteArrayList<>();

    @TempDir
    Path directory;

    private Future<Void> lost;

    @ParameterizedTest
    @EnumSource
    void stripesNodeSdkGetsAReplay(Loss loss) throws IOException {
        assertThat(node(STRIPE, deploy(loss))).contains(REPLAY);
        assertOneEffectAfterALoss();
    }

    @ParameterizedTest
    @EnumSource
    void openAisNodeSdkGetsAReplay(Loss loss) throws IOException {
        assertThat(node(OPENAI, deploy(loss))).contains(REPLAY);
        assertOneEffectAfterALoss();
    }

    @ParameterizedTest
    @EnumSource
    void curlGetsAReplay(Loss loss) throws IOException {
        ProcessBuilder curl = new ProcessBuilder(Programs.find("curl").getPath(), "-q", "-si", "--noproxy", "*");
        curl.command().addAll(List.of("--retry", "3", "-H", "Idempotency-Key: k", "-H", "X-Token: ann"));
        if (loss == Loss.BEFORE_NGINX) {
            // Otherwise curl does not count a reset as worth a retry.
            curl.command().add("--retry-all-errors");
        }
        curl.command().addAll(List.of("-d", "amount=500", deploy(loss) + "/v1/orders"));

        assertThat(outputOf("curl", curl).toLowerCase(Locale.ROOT)).contains("effect_1", "idempotent-replayed: true");
        assertOneEffectAfterALoss();
    }

    @ParameterizedTest
    @EnumSource
    void chromiumGetsAReplay(Loss loss) throws IOException {
        String url = deploy(loss);
        ChromeDriver browser = Chromium.start();
        opened.push(browser::quit);
        browser.manage().timeouts().scriptTimeout(Duration.ofMinutes(2));
        browser.get(url + "/shop");

        assertThat(browser.executeAsyncScript(PAGE_SCRIPT)).isEqualTo(REPLAY);
        assertOneEffectAfterALoss();
        assertThat(effects.get(0).headers("Cookie")).singleElement().asString().contains("sid=ann", "_ga=");
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    private void assertOneEffectAfterALoss() {
        assertThat(lost).isDone();
        assertThat(effects).hasSize(1);
        assertThat(effects.get(0).headers("X-Request-Start")).as("nginx's mark").hasSize(1);
    }

    /** Returns the address for clients. */
    private String deploy(Loss loss) throws IOException {
        HandlerServer service = closing(HandlerServer.start(this::serve));
        JdbcStore store = closing(JdbcStore.sqlite(directory.resolve("semel.db")));
        Semel semel = closing(Semel.builder(store).build());
        Gateway gateway = closing(
                Gateway.builder(semel, service.url()).listen(LOOPBACK, 0).start());
        Relay behind = closing(Relay.to(LOOPBACK, gateway.port()));
        Nginx nginx = closing(Nginx.before(behind.port(), directory));
        Relay before = closing(Relay.to(LOOPBACK, nginx.port()));
        lost = (loss == Loss.BEHIND_NGINX ? behind : before).onNextRequest("POST /v1/", Relay.Fault.dropReply());
        return "http://" + LOOPBACK + ":" + before.port();
    }

    private Reply serve(ReceivedRequest request) {
        if (request.target().equals("/shop")) {
            return Reply.of(200, "<!doctype html><title>Shop</title>")
                    .with("Content-Type", "text/html")
                    .with("Set-Cookie", "sid=ann; Path=/");
        }
        if (request.method().equals("POST")) {
            effects.add(request);
        }
        return Reply.of(200, "{\"id\":\"effect_" + effects.size() + "\"}")
                .with("Content-Type", "application/json")
                .with("Request-Id", "req_1");
    }

    private static String node(String script, String url) {
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        Path sdks = Path.of(cache.isEmpty() ? System.getenv("HOME") + "/.cache" : cache, "semel", "sdks");
        if (!Files.exists(sdks.resolve("installed"))) {
            throw Programs.absent("scripts/sdks has not installed the Node SDKs");
        }
        ProcessBuilder node = new ProcessBuilder(Programs.find("node").getPath(), "-e", script, url);
        // Nothing of the user's environment, such as a proxy or a real API key, may reach the SDKs.
        node.environment().clear();
        node.environment().put("NODE_PATH", sdks.resolve("node_modules").toString());
        return outputOf("node", node);
    }

    private static String outputOf(String name, ProcessBuilder program) {
        try (Child child = Child.start(name, program)) {
            int exitCode = child.awaitExit();
            String output = String.join("\n", child.lines());
            assertThat(exitCode).as(output).isZero();
            return output;
        }
    }

    private <T extends AutoCloseable> T closing(T resource) {
        opened.push(resource);
        return resource;
    }
}
