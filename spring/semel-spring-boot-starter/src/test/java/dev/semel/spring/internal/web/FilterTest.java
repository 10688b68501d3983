package dev.semel.spring.internal.web;

import static dev.semel.spring.Browser.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.spring.Bank;
import dev.semel.spring.Browser;
import dev.semel.spring.Runs;
import dev.semel.spring.WebShop;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;

class FilterTest {
    private final Browser ann = new Browser("ann");
    private final String key = Runs.newKey();

    @Test
    void replaysAKeyedRequestWithoutAnySetUp() {
        HttpResponse<String> first = ann.post("/api/pay/" + key, key, "{}");
        HttpResponse<String> retry = ann.post("/api/pay/" + key, key, "{}");

        assertThat(summary(first)).isEqualTo("201");
        assertThat(summary(retry)).isEqualTo("201 replayed");
        assertThat(retry.body()).isEqualTo(first.body());
        assertThat(retry.headers().firstValue("Location")).contains("/receipts/1");
        assertThat(ann.get("/_semel/keys/" + key).body()).contains("completed");
    }

    @Test
    void givesEachUserKeysOfTheirOwn() {
        ann.post("/api/pay/" + key, key, "{}");

        assertThat(new Browser("bob").post("/api/pay/" + key, key, "{}").body()).contains("bob");
        assertThat(Runs.of(key)).isEqualTo(2);
    }

    @Test
    void cancelsAUsersKeyOnLeasedAndTransactionalPaths() {
        for (String path : List.of("/api/pay/" + key, "/api/orders/" + key)) {
            String own = Runs.newKey();
            assertThat(ann.post("/_semel/keys/" + own + "/cancel?path=" + path, "", "")
                            .body())
                    .contains("\"cancelled\"");
            assertThat(summary(ann.post(path + "?status=201&item=tea", own, "{}")))
                    .isEqualTo("410 key-cancelled");
        }
        assertThat(Runs.of(key)).isZero();
    }

    @Test
    void cancelsNothingForASessionThatSpringSecurityDidNotAuthenticate() {
        Browser signedOut = new Browser();
        signedOut.get("/checkout");

        assertThat(signedOut
                        .post("/_semel/keys/" + key + "/cancel?path=/api/pay/1", "", "")
                        .body())
                .contains("request-invalid", "authenticate /_semel/**");
    }

    @Test
    void doesNotReplayToAUserWhoHasLostTheRight() {
        InMemoryUserDetailsManager users = WebShop.bean(InMemoryUserDetailsManager.class);
        users.createUser(WebShop.buyer(key));
        assertThat(summary(new Browser(key).post("/api/pay/" + key, key, "{}"))).isEqualTo("201");

        users.updateUser(org.springframework.security.core.userdetails.User.withUserDetails(WebShop.buyer(key))
                .roles("NONE")
                .build());

        assertThat(summary(new Browser(key).post("/api/pay/" + key, key, "{}"))).isEqualTo("403");
    }

    @ParameterizedTest
    @ValueSource(strings = {"deferred", "callable", "streaming"})
    void recordsAnAsynchronousResponseWhenItReallyEnds(String kind) {
        String path = "/api/" + kind + "/" + key;
        CompletableFuture<HttpResponse<String>> first = ann.startPost(path, key, "{}");
        Runs.awaitFirst(key);
        assertThat(summary(ann.post(path, key, "{}"))).isEqualTo("409 in-progress");

        Runs.gate(key).complete(null);

        assertThat(first.join().body()).isEqualTo("first second");
        HttpResponse<String> retry = ann.post(path, key, "{}");
        assertThat(summary(retry)).isEqualTo("200 replayed");
        assertThat(retry.body()).isEqualTo("first second");
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void leavesADeferredResultThatTimesOutInDoubt() {
        ann.post("/api/late/" + key, key, "{}");

        assertThat(summary(ann.post("/api/late/" + key, key, "{}"))).isEqualTo("502 outcome-unknown");
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void replaysBootsErrorPage() {
        HttpResponse<String> first = ann.post("/api/error/" + key, key, "{}");
        HttpResponse<String> retry = ann.post("/api/error/" + key, key, "{}");

        assertThat(summary(retry)).isEqualTo("402 replayed");
        assertThat(retry.body()).contains("timestamp").isEqualTo(first.body());
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void commitsATransactionalPathsResponseWithItsJpaWrites() {
        String path = "/api/orders/" + key + "?status=201&item=tea";

        assertThat(summary(ann.post(path, key, "{}"))).isEqualTo("201");
        assertThat(summary(ann.post(path, key, "{}"))).isEqualTo("201 replayed");
        assertThat(rows()).isOne();
    }

    @Test
    void rollsATransactionalPathBackOnAServerErrorAndFreesItsKey() {
        String path = "/api/orders/" + key + "?status=500&item=tea";
        ann.post(path, key, "{}");

        assertThat(ann.post(path, key, "{}").body()).isEqualTo("run 2");
        assertThat(rows()).isZero();
    }

    @Test
    void sendsNoSuccessWhenTheWritesFailAtTheCommit() {
        String path = "/api/orders/" + key + "?status=201&item=" + "x".repeat(300);

        assertThat(ann.post(path, key, "{}").statusCode()).isGreaterThanOrEqualTo(500);
        assertThat(ann.get("/_semel/keys/" + key).statusCode()).isEqualTo(404);
        assertThat(rows()).isZero();
    }

    @Test
    void rollsATransactionalPathBackOnAnExceptionThatMvcTurnsIntoAClientError() {
        assertThat(summary(ann.post("/api/orders/throwing/" + key, key, "{}"))).isEqualTo("409");

        assertThat(rows()).isZero();
    }

    @Test
    void freesTheKeyWhenMethodSecurityStopsTheControllerBeingEntered() {
        assertThat(summary(ann.post("/api/before/" + key, key, "{}"))).isEqualTo("403");

        Runs.count("may " + key);

        assertThat(summary(ann.post("/api/before/" + key, key, "{}"))).isEqualTo("200");
    }

    @ParameterizedTest
    @ValueSource(strings = {"after", "within", "wrapping"})
    void neverRunsAgainAfterADenialOrRefusalThatMayFollowAnEffect(String kind) {
        String path = "/api/" + kind + "/" + key;
        assertThat(summary(ann.post(path, key, "{}"))).isEqualTo(kind.equals("wrapping") ? "500" : "403");

        ann.post(path, key, "{}");

        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void sendsNothingDownstreamFromATransactionalPath() throws IOException {
        try (Bank bank = new Bank()) {
            assertThat(summary(ann.post("/api/orders/relay/out?to=" + bank.uri(), key, "{}")))
                    .isEqualTo("500");
            assertThat(bank.keys()).isEmpty();
        }
    }

    @Test
    void requiresAKeyOnlyWhereAPathSaysSo() {
        assertThat(summary(ann.post("/api/orders/" + key + "?status=201&item=tea", "", "{}")))
                .isEqualTo("400 key-missing");
        assertThat(summary(ann.post("/api/pay/" + key, "", "{}"))).isEqualTo("201");
    }

    @Test
    void asksAPathsResolverBean() {
        assertThat(ann.post("/api/asked", key, "{}").body()).isEqualTo("unsure");

        assertThat(ann.post("/api/asked", key, "{}").body()).isEqualTo("found");
    }

    @Test
    void refusesAKeylessRequestToAHandlerThatTakesItsProtection() {
        assertThat(summary(ann.post("/api/asked", "", "{}"))).isEqualTo("400 key-missing");
    }

    @Test
    void appliesCustomizers() {
        ann.post("/api/excluded", key, "{}");

        assertThat(summary(ann.post("/api/excluded", key, "{}"))).isEqualTo("201");
    }

    @Test
    void passesAProtectedRequestsDownstreamKeyOn() throws IOException {
        try (Bank bank = new Bank()) {
            String downstreamKey =
                    ann.post("/api/relay?to=" + bank.uri(), key, "{}").body();
            ann.post("/api/relay?to=" + bank.uri(), "", "{}");

            assertThat(bank.keys()).containsExactly(downstreamKey, "none");
        }
    }

    @Test
    void writesIdsAsStrings() {
        assertThat(ann.post("/api/pay/" + key, "", "{}").body()).contains("\"id\":\"9007199254740993\"", "[\"1\"]");
    }

    @Test
    void showsInTheHealthEndpoint() {
        assertThat(ann.get("/actuator/health/semel").body()).contains("\"UP\"", "inDoubt");
    }

    private int rows() {
        return WebShop.bean(JdbcTemplate.class)
                .queryForObject("SELECT count(*) FROM purchase WHERE id LIKE ?", int.class, key + "%");
    }
}
