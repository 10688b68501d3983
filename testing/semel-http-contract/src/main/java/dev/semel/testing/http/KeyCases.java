package dev.semel.testing.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Which requests are protected, and whose key it is. */
abstract class KeyCases extends Cases {

    KeyCases(HttpContract contract) {
        super(contract);
    }

    @Test
    void everyUnsafeMethodWithAKeyRunsOnce() throws Exception {
        deploy(counting);
        for (String method : List.of("POST", "PATCH", "PUT", "DELETE")) {
            Sender request = request(method, "/pay").key(method);
            assertThat(request.send().summary()).isEqualTo("201");
            assertThat(request.send().summary()).isEqualTo("201 replayed");
        }
        assertThat(received).extracting(ReceivedRequest::method).containsExactly("POST", "PATCH", "PUT", "DELETE");
    }

    @Test
    void safeMethodsPassThroughWhateverTheirKey() throws Exception {
        deploy(setup -> setup.requiresKey = true, counting);
        for (String method : List.of("GET", "HEAD", "OPTIONS")) {
            for (String key : List.of("k", "k", "\"unclosed")) {
                assertThat(request(method, "/pay").key(key).send().summary()).isEqualTo("201");
            }
        }
        assertThat(received).hasSize(9);
    }

    @Test
    void requestsWithoutAKeyAllRun() throws Exception {
        deploy(counting);
        assertThat(post().json("{}").send().text()).isEqualTo("run 1");
        assertThat(post().json("{}").send().text()).isEqualTo("run 2");
    }

    @Test
    void aRequiredKeyIsAskedOfPostAndPatchAlone() throws Exception {
        deploy(setup -> setup.requiresKey = true, counting);
        assertThat(List.of("POST", "PATCH", "PUT", "DELETE"))
                .map(method -> request(method, "/pay").send().summary())
                .containsExactly("400 key-missing", "400 key-missing", "201", "201");
        assertThat(received).hasSize(2);
    }

    @Test
    void bareAndQuotedSpellingsAreOneKeyAndReachTheHandlerUntouched() throws Exception {
        deploy(counting);
        post().key("\"abc\";v=1").send();
        assertThat(post().key("abc").send().summary()).isEqualTo("201 replayed");
        assertThat(post().key("abc").key("\"abc\"").send().summary()).isEqualTo("201 replayed");
        assertThat(post().key("Abc").send().summary()).isEqualTo("201");
        assertThat(received.get(0).headers("Idempotency-Key")).containsExactly("\"abc\";v=1");
    }

    @Test
    void aBadKeyIsRefusedAndNeverShared() throws Exception {
        deploy(counting);
        for (String key : List.of("", "\"\"", "\" \"", "\"unclosed", "two words", "\"a\", \"b\"", "k".repeat(256))) {
            assertThat(post().key(key).send().summary()).as(key).isEqualTo("400 key-invalid");
        }
        assertThat(post().key("a").key("b").send().summary()).isEqualTo("400 key-invalid");
        assertThat(received).isEmpty();
    }

    @Test
    void theLongestKeysAreToldApartByTheirLastCharacter() throws Exception {
        deploy(counting);
        assertThat(post().key("k".repeat(254) + "a").send().text()).isEqualTo("run 1");
        assertThat(post().key("k".repeat(254) + "b").send().text()).isEqualTo("run 2");
    }

    @Test
    void theKeyMayComeFromAnotherHeader() throws Exception {
        deploy(setup -> setup.keyHeader = "X-Request-Id", counting);
        post().with("x-request-id", "k").send();
        assertThat(post().with("X-Request-Id", "k").send().summary()).isEqualTo("201 replayed");
        assertThat(post().key("k").send().summary()).isEqualTo("201");
    }

    @Test
    void twoKnownCallersWithOneKeyEachGetTheirOwnResponse() throws Exception {
        deploy(setup -> setup.callerHeader = "X-User", counting);
        Sender first = post().key("k").json("{}").with("X-User", "first");
        Sender second = post().key("k").json("{}").with("X-User", "second");
        assertThat(List.of(first, second, first, second))
                .map(request -> request.send().text())
                .containsExactly("run 1", "run 2", "run 1", "run 2");
    }

    @Test
    void aKnownCallerWithARefreshedTokenGetsAReplay() throws Exception {
        deploy(setup -> setup.callerHeader = "X-User", counting);
        Sender request = post().key("k").with("X-User", "first");
        request.with("Authorization", "Bearer old").send();
        assertThat(request.with("Authorization", "Bearer new").send().summary()).isEqualTo("201 replayed");
    }

    @Test
    void theStatusRouteFollowsARequestFromAbsentToCompleted() throws Exception {
        deploy(held);
        String encoded = "a%2Fb%20c+d";
        assertThat(statusOf(encoded).status()).isEqualTo(404);

        var first = post().key("\"a/b c+d\"").json("{}").sendAsync();
        until(() -> received.size() == 1);
        assertThat(statusOf(encoded).text()).isEqualToIgnoringWhitespace("{\"state\":\"running\"}");

        release.countDown();
        first.join();
        assertThat(statusOf(encoded).text()).isEqualToIgnoringWhitespace("{\"state\":\"completed\",\"status\":201}");
        assertThat(received).hasSize(1);
    }

    @Test
    void theStatusRouteHidesAnotherCallersKey() throws Exception {
        deploy(setup -> setup.callerHeader = "X-User", counting);
        post().key("k").with("X-User", "first").send();
        Sender query = request("GET", "/_semel/keys/k");
        assertThat(query.with("X-User", "first").send().status()).isEqualTo(200);
        assertThat(query.with("X-User", "second").send().status()).isEqualTo(404);
    }

    @Test
    void aRefusalIsAProblemThatStripesClientsUnderstand() throws Exception {
        deploy(counting);
        Reply refusal = post().key("two words").send();
        assertThat(refusal.headers("Content-Type")).containsExactly("application/problem+json");
        assertThat(refusal.text())
                .contains("\"status\":400", "\"detail\":\"The key")
                .contains("\"error\":{\"type\":\"idempotency_error\",\"code\":\"key-invalid\",\"message\":\"The key");
    }
}
