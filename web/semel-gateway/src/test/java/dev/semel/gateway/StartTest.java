package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.gateway.internal.config.ServerUrl;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StartTest extends GatewayFixture {

    @Test
    void aBusyPortIsOneClearLine() throws Exception {
        URI upstream = serve(counting);
        start(upstream);
        assertThatThrownBy(() -> start(upstream, builder -> builder.listen("127.0.0.1", gateway.port())))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageStartingWith("Cannot listen on 127.0.0.1:" + gateway.port() + ": Address already in use")
                .hasMessageNotContaining("\n");
    }

    @Test
    void aClosedGatewayFreesItsPortForOneThatReplaysItsResponses() throws Exception {
        URI upstream = serve(counting);
        start(upstream);
        sendHead("POST /pay", "Idempotency-Key: k").readMessage();
        gateway.close();
        int port = gateway.port();
        start(upstream, builder -> builder.listen("127.0.0.1", port));
        assertThat(sendHead("POST /pay", "Idempotency-Key: k").readMessage()).endsWith("run 1");
    }

    @Test
    void aSettingThatCannotWorkIsNamed() throws Exception {
        URI url = serve(counting);
        Map<String, Consumer<Gateway.Builder>> mistakes = Map.of(
                "port", builder -> builder.listen("127.0.0.1", 70_000),
                "host", builder -> builder.listen("", 0),
                "upstream timeout", builder -> builder.upstreamTimeout(Duration.ZERO),
                "settle delay", builder -> builder.settle(Duration.ofSeconds(-1)),
                "lease", builder -> builder.lease(Duration.ZERO),
                "retention", builder -> builder.retention(Duration.ZERO),
                "budget", builder -> builder.bufferBudget(MIB),
                "give a resolver", builder -> builder.onDoubt(OnDoubt.ASK),
                "drop the resolver", builder -> builder.resolver(url).onDoubt(OnDoubt.RERUN));
        mistakes.forEach((words, mistake) -> assertThatIllegalArgumentException()
                .isThrownBy(() -> start(url, mistake))
                .withMessageContaining(words));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "localhost:3000",
                "ftp://localhost",
                "http:/path",
                "http://:3000",
                "http://localhost:0",
                "http://localhost:99999",
                "http://localhost/?secret",
                "http://user:secret@localhost"
            })
    void aBadUpstreamUrlIsRefusedWithoutBeingQuoted(String url) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Gateway.builder(semel, URI.create(url)))
                .withMessageContaining("upstream")
                .withMessageNotContaining("secret");
    }

    @ParameterizedTest
    @CsvSource({
        "http://api.test, api.test, 80, ''",
        "HTTPS://api.test/, api.test, 443, ''",
        "http://my_service:3000/v1//, my_service, 3000, /v1",
        "http://[::1]:3000, ::1, 3000, ''",
        "http://[::1], ::1, 80, ''"
    })
    void ordinaryUrlsAreUnderstood(String url, String host, int port, String basePath) {
        assertThat(ServerUrl.of("upstream", URI.create(url)))
                .extracting(ServerUrl::host, ServerUrl::port, ServerUrl::basePath)
                .containsExactly(host, port, basePath);
    }
}
