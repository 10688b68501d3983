package dev.semel.spring.internal.web;

import static dev.semel.spring.Browser.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.spring.Browser;
import dev.semel.spring.Runs;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** An annotated controller with no filter in front, in an application whose own advice catches every exception. */
class ProblemResponsesTest {
    private final Browser ann = new Browser("ann");
    private final String key = Runs.newKey();
    private final String path = "/api/annotated/" + key;

    @Test
    void replaysTheEntityWhateverTheOrderOfJsonMembers() {
        HttpResponse<String> first = ann.post(path, key, "{\"a\":1,\"b\":2}");
        HttpResponse<String> retry = ann.post(path, key, "{\"b\":2,\"a\":1}");

        assertThat(retry.statusCode()).isEqualTo(201);
        assertThat(retry.body()).isEqualTo(first.body());
        assertThat(retry.headers().firstValue("Location")).contains("/receipts/1");
        assertThat(new Browser("bob").post(path, key, "{\"a\":1,\"b\":2}").body())
                .contains("bob");
    }

    @Test
    void answersAReusedKeyWithAProblemThatStripesClientsUnderstand() {
        ann.post(path, key, "{\"id\":9007199254740993}");
        HttpResponse<String> reused = ann.post(path, key, "{\"id\":9007199254740992}");

        assertThat(summary(reused)).isEqualTo("422 key-reused");
        assertThat(reused.body()).contains("\"error\":{\"type\":\"idempotency_error\"");
    }

    @Test
    void answersAMissingOrOverlongKeyWithoutNamingTheMethod() {
        HttpResponse<String> missing = ann.post(path, "", "{}");

        assertThat(summary(missing)).isEqualTo("400 key-missing");
        assertThat(missing.body()).doesNotContain("WebShop");
        assertThat(summary(ann.post(path, "k".repeat(256), "{}"))).isEqualTo("400 key-invalid");
        assertThat(Runs.of(key)).isZero();
    }

    @Test
    void doesNotPassAnInnerRefusalOffAsThatOfAMethodWhichHadStarted() {
        assertThat(summary(ann.post("/api/annotated/escaping/" + key, "", "{}")))
                .isEqualTo("502 outcome-unknown");
    }

    @Test
    void tellsADuplicateWhenToRetry() {
        CompletableFuture<HttpResponse<String>> first = ann.startPost(path, key, "{\"wait\":true}");
        Runs.awaitFirst(key);

        HttpResponse<String> duplicate = ann.post(path, key, "{\"wait\":true}");
        Runs.gate(key).complete(null);

        assertThat(summary(duplicate)).isEqualTo("409 in-progress");
        assertThat(duplicate.headers().firstValue("Retry-After")).contains("1");
        assertThat(first.join().statusCode()).isEqualTo(201);
    }

    @Test
    void leavesTheFirstFailureToTheApplicationAndTellsRetriesThatTheOutcomeIsUnknown() {
        assertThat(ann.post(path, key, "{\"fail\":true}").body()).isEqualTo("caught IllegalStateException");
        assertThat(summary(ann.post(path, key, "{\"fail\":true}"))).isEqualTo("502 outcome-unknown");
    }
}
