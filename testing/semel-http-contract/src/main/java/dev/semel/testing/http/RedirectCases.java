package dev.semel.testing.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What happens when the service tells a client to send its request to another address, key and all. */
abstract class RedirectCases extends Cases {

    RedirectCases(HttpContract contract) {
        super(contract);
    }

    @Test
    void aRedirectForATrailingSlashRunsOnceAndEitherAddressReplays() throws Exception {
        deploy(request -> request.target().contains("/?")
                ? Reply.of(201, "paid")
                : Reply.of(Integer.parseInt(request.text()), "").with("Location", "/pay/?a=1"));
        for (String status : List.of("307", "308")) {
            assertThat(List.of("/pay?a=1", "/pay/?a=1", "/pay?a=1", "/pay/?a=1"))
                    .map(target -> request("POST", target)
                            .key(status)
                            .body(status)
                            .send()
                            .summary())
                    .containsExactly(status, "201", "201 replayed", "201 replayed");
        }
        assertThat(received).hasSize(4);
    }

    @Test
    void aPutIsFollowedThroughAPermanentRedirectForATrailingSlash() throws Exception {
        deploy(request -> request.target().endsWith("/")
                ? Reply.of(200, "saved")
                : Reply.of(301, "").with("Location", "https://shop.example/cart/"));
        assertThat(List.of("/cart", "/cart/", "/cart"))
                .map(path -> request("PUT", path).key("k").send().summary())
                .containsExactly("301", "200", "200 replayed");
    }

    @Test
    void aRequestThatIsSentOnToOtherPathsRunsOnceAtEach() throws Exception {
        Map<String, String> moved = Map.of("/v1/pay", "/v2/pay", "/v2/pay", "../v3/pay");
        deploy(request -> moved.containsKey(request.target())
                ? Reply.of(308, "").with("Location", moved.get(request.target()))
                : Reply.of(201, "paid"));
        List<String> way = List.of("/v1/pay", "/v2/pay", "/v3/pay");

        assertThat(way).map(path -> pay(path, "100")).containsExactly("308", "308", "201");
        assertThat(way).map(path -> pay(path, "100")).containsExactly("308 replayed", "308 replayed", "201 replayed");
        assertThat(way).map(path -> pay(path, "999")).containsOnly("422 key-reused");
        assertThat(pay("/refund", "100")).isEqualTo("422 key-reused");
        assertThat(received).map(ReceivedRequest::target).isEqualTo(way);
    }

    @Test
    void aHandlerThatActsAndThenRedirectsIsNotRunAgain() throws Exception {
        deploy(request -> Reply.of(Integer.parseInt(request.text().substring(0, 3)), "")
                .with("Location", request.text().substring(4)));
        for (String answer : List.of("307 /receipt", "302 /pay", "302 /pay/", "301 /pay/", "303 /pay")) {
            Sender request = post().key('"' + answer + '"').body(answer);
            request.send();
            assertThat(request.send().summary()).isEqualTo(answer.substring(0, 3) + " replayed");
        }
        assertThat(received).hasSize(5);
    }

    @Test
    void aHandlerThatActsAndRedirectsToTheVeryAddressThatWasAskedForIsNotRunAgain() throws Exception {
        deploy(request -> Reply.of(307, "").with("Location", request.text()));
        for (String location : List.of("/pay", "pay", "/pay#done", "https://shop.example/pay")) {
            Sender request = post().key(location)
                    .with("X-Forwarded-Host", "shop.example")
                    .with("X-Forwarded-Proto", "https")
                    .body(location);
            assertThat(List.of(request, request))
                    .map(each -> each.send().summary())
                    .as(location)
                    .containsExactly("307", "307 replayed");
        }
        assertThat(received).hasSize(4);
    }

    @Test
    void aRedirectToHttpsFreesTheKey() throws Exception {
        deploy(request -> received.size() == 1
                ? Reply.of(307, "").with("Location", "https://shop.example/pay")
                : Reply.of(201, "paid"));
        Sender request = post().key("k").with("X-Forwarded-Host", "shop.example");
        assertThat(List.of("http", "https", "http"))
                .map(scheme -> request.with("X-Forwarded-Proto", scheme).send().summary())
                .containsExactly("307", "201", "201 replayed");
    }

    @Test
    void aRedirectThatChangesOnlyTheQueryDoesNotRunItsHandlerAgain() throws Exception {
        deploy(request -> Reply.of(307, "").with("Location", "?paid=1"));
        assertThat(List.of("/pay", "/pay?paid=1", "/refund?paid=1", "/pay"))
                .map(target -> pay(target, "100"))
                .containsExactly("307", "422 key-reused", "422 key-reused", "307 replayed");
        assertThat(received).hasSize(1);
    }

    @Test
    void aRelativeRedirectLeadsOnlyToWhereItsOwnRequestWasSent() throws Exception {
        deploy(request ->
                request.target().equals("/pay") ? Reply.of(308, "").with("Location", "v2/pay") : Reply.of(201, "paid"));
        assertThat(List.of("/pay", "/v2/pay", "/v2/pay", "/v3/pay"))
                .map(path -> pay(path, "100"))
                .containsExactly("308", "201", "201 replayed", "422 key-reused");
        Reply replay = post().key("k").body("100").send();
        assertThat(replay.headers("Location")).containsExactly("v2/pay");
        assertThat(replay.headers("Semel-Leads-To")).isEmpty();
    }

    private String pay(String path, String amount) {
        return request("POST", path).key("k").body(amount).send().summary();
    }
}
