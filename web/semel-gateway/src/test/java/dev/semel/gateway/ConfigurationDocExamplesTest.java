package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConfigurationDocExamplesTest extends GatewayFixture {

    @Test
    void routesAreSetFromJava() throws Exception {
        URI upstream = serve(counting);

        Gateway.Builder builder = Gateway.builder(semel, upstream);
        builder.route("/webhooks/stripe", route -> route.webhook().keyPointer("/id"));
        builder.route("/payments/**", route -> {
            route.methods("POST").waitFor(Duration.ofSeconds(5));
            route.rules(rules -> rules.requireKey(true).ignoredMembers("/sentAt"));
        });

        gateway = closing(builder.listen("127.0.0.1", 0).start());
        Sender payment = request("POST", "/payments");
        Sender event = request("POST", "/webhooks/stripe").json("{\"id\":\"k\"}");
        assertThat(List.of(
                        payment.send(),
                        payment.key("k").json("{\"sentAt\":1}").send(),
                        payment.key("k").json("{\"sentAt\":2}").send(),
                        event.send(),
                        event.send()))
                .map(Reply::summary)
                .containsExactly("400 key-missing", "201", "201 replayed", "201", "201 replayed");
    }
}
