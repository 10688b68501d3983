package dev.semel.testing.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** {@code POST /_semel/keys/{key}/cancel}. */
abstract class CancelCases extends Cases {
    private static final String CANCELLED = "200 {\"state\":\"cancelled\"}\n";

    CancelCases(HttpContract contract) {
        super(contract);
    }

    @Test
    void aLateRequestIsRefusedWhateverItIsAndCancellingCanBeRepeated() throws Exception {
        deploy(counting);
        assertThat(List.of(
                        cancel("a%20b%2Fcancel").send(),
                        cancel("a%20b%2Fcancel").send(),
                        statusOf("a%20b%2Fcancel")))
                .allSatisfy(reply -> assertThat(reply).hasToString(CANCELLED));

        assertThat(List.of(post(), post().json("{\"amount\":1}"), request("DELETE", "/other?a=1")))
                .map(late -> late.key("\"a b/cancel\"").send().summary())
                .containsOnly("410 key-cancelled");
        assertThat(received).isEmpty();
        assertThat(post().key("another").send().summary()).isEqualTo("201");
    }

    @Test
    void aRequestWhoseBodyIsStillOnItsWayIsStopped() throws Exception {
        deploy(counting);
        Socket client = sendHead("POST /pay HTTP/1.1", "Idempotency-Key: k", "Content-Length: 2");
        client.getOutputStream().write('{');
        assertThat(cancel("k").send()).hasToString(CANCELLED);

        client.getOutputStream().write('}');
        assertThat(new String(client.getInputStream().readNBytes(12), US_ASCII)).isEqualTo("HTTP/1.1 410");
        assertThat(received).isEmpty();
    }

    @Test
    void aRequestThatCameFirstIsReportedAndNotChanged() throws Exception {
        deploy(held);
        CompletableFuture<Reply> first = post().key("k").json("{}").sendAsync();
        until(() -> received.size() == 1);
        assertThat(cancel("k").send()).hasToString("200 {\"state\":\"running\"}\n");

        release.countDown();
        assertThat(first.join().summary()).isEqualTo("201");
        assertThat(cancel("k").send()).hasToString("200 {\"state\":\"completed\",\"status\":201}\n");
        assertThat(post().key("k").json("{}").send().summary()).isEqualTo("201 replayed");
    }

    @Test
    void aDoubtStaysADoubtButADeclinedRequestCanBeCancelled() throws Exception {
        deploy(request -> Reply.of(Integer.parseInt(request.text()), ""));
        post().key("lost").body("504").send();
        post().key("declined").body("429").send();

        assertThat(cancel("lost").send()).hasToString("200 {\"state\":\"in-doubt\"}\n");
        assertThat(post().key("lost").body("504").send().summary()).isEqualTo("502 outcome-unknown");
        assertThat(cancel("declined").send()).hasToString(CANCELLED);
    }

    @Test
    void aCancellationIsBoundToItsCredentialAsARequestIs() throws Exception {
        deploy(counting);
        Sender payment = post().with("If-Match", "\"7\"")
                .with("Content-Language", "en")
                .with("X-Token", "ann")
                .json("{}");
        payment.key("sent").send();
        assertThat(cancel("sent").with("X-Token", "ann").send().text()).contains("completed");
        assertThat(cancel("sent").with("X-Token", "bob").send().summary()).isEqualTo("422 credential-changed");
        assertThat(cancel("sent").send().summary()).isEqualTo("422 credential-changed");

        assertThat(cancel("late").with("X-Token", "ann").send()).hasToString(CANCELLED);
        assertThat(payment.key("late").send().summary()).isEqualTo("410 key-cancelled");
        assertThat(post().key("late").with("X-Token", "bob").send().summary()).isEqualTo("422 credential-changed");
        assertThat(received).hasSize(1);
    }

    @Test
    void aNamedCallerCancelsOnlyTheirOwnKey() throws Exception {
        deploy(setup -> setup.callerHeader = "X-User", counting);
        assertThat(cancel("k").with("X-User", "ann").send()).hasToString(CANCELLED);

        assertThat(post().key("k").with("X-User", "ann").send().summary()).isEqualTo("410 key-cancelled");
        assertThat(post().key("k").with("X-User", "bob").send().summary()).isEqualTo("201");
    }

    @Test
    void anotherSitesPageCannotCancelWithoutAPreflight() throws Exception {
        deploy(counting);
        Sender crossSite = cancel("k").with("Sec-Fetch-Site", "cross-site");
        assertThat(List.of(
                        crossSite,
                        crossSite.with("Content-Type", "text/plain; a=application/json"),
                        cancel("k").with("Origin", "https://other.example"),
                        cancel("k").with("Origin", "null")))
                .map(forged -> forged.send().summary())
                .containsOnly("400 request-invalid");
        assertThat(statusOf("k").status()).isEqualTo(404);

        assertThat(crossSite.json("{}").send()).hasToString(CANCELLED);
        assertThat(cancel("own").with("Sec-Fetch-Site", "same-origin").send()).hasToString(CANCELLED);
    }

    @Test
    void whatWouldNotStopTheRequestIsRefused() throws Exception {
        deploy(counting);
        assertThat(List.of(
                        "?method=GET",
                        "?header=X-Not-Read",
                        "?path=pay",
                        "?path=",
                        "?path=/a%0Ab",
                        "?path=http://localhost/pay"))
                .map(query ->
                        request("POST", "/_semel/keys/k/cancel" + query).send().summary())
                .containsOnly("400 request-invalid");
        assertThat(cancel("%22k%22").send().summary()).isEqualTo("400 key-invalid");
        assertThat(request("GET", "/_semel/keys/k/cancel").send().status()).isEqualTo(404);

        assertThat(post().key("k").send().summary()).isEqualTo("201");
    }

    @Test
    void aRaceEndsEitherCancelledOrCarriedOut() throws Exception {
        deploy(counting);
        int carriedOut = 0;
        for (int i = 0; i < 40; i++) {
            Sender payment = post().key("k" + i);
            CompletableFuture<Reply> early = i % 2 == 0 ? payment.sendAsync() : null;
            CompletableFuture<Reply> cancellation = cancel("k" + i).sendAsync();
            Reply reply = (early == null ? payment.sendAsync() : early).join();
            boolean cancelled = cancellation.join().text().contains("cancelled");
            assertThat(reply.summary()).isEqualTo(cancelled ? "410 key-cancelled" : "201");
            carriedOut += cancelled ? 0 : 1;
        }
        assertThat(received).hasSize(carriedOut);
    }

    private Sender cancel(String encodedKey) {
        return request("POST", "/_semel/keys/" + encodedKey + "/cancel");
    }
}
