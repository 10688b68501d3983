package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.RecordInfo;
import dev.semel.Resolution;
import dev.semel.State;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GatewayDocExamplesTest extends GatewayFixture {

    @Test
    void aGatewayIsStartedFromJava() throws Exception {
        URI upstream = serve(counting);
        int port = 0;

        Gateway gateway = Gateway.builder(semel, upstream)
                .listen("127.0.0.1", port)
                .upstreamTimeout(Duration.ofSeconds(20))
                .start();

        Sender request = Sender.of("POST", closing(gateway).url()).key("7f3a");
        assertThat(List.of(request.send(), request.send())).map(Reply::summary).containsExactly("201", "201 replayed");
    }

    @Test
    void aDoubtful500IsResolvedByHand() throws Exception {
        HttpRules rules = HttpRules.builder()
                .requireKey(true)
                .callerHeader("X-User-Id")
                .doubtfulStatuses(500, 502, 503, 504)
                .build();

        start(serve(request -> Reply.of(500, "")), builder -> builder.rules(rules));
        Sender request = post().key("7f3a").with("X-User-Id", "1");
        request.send();
        RecordInfo record = records(State.IN_DOUBT).get(0);
        byte[] body = "paid".getBytes(StandardCharsets.UTF_8);

        StoredResponse paid = StoredResponse.of(201, List.of(Map.entry("Location", "/payments/7")), body);
        StoredResponse.operation(semel)
                .build()
                .resolve(record.id(), Resolution.happened(paid.forRecord(record)), "support desk");

        assertThat(request.send()).hasToString("201 replayed paid");
        assertThat(arrivals).hasSize(1);
    }
}
