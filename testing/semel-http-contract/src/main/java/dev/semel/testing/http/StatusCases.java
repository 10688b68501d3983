package dev.semel.testing.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What each ending of the handler means for the key. */
abstract class StatusCases extends Cases {
    private static final Handler ECHO_STATUS = request -> Reply.of(Integer.parseInt(request.text()), "own body");

    StatusCases(HttpContract contract) {
        super(contract);
    }

    @Test
    void aDeclinedRequestFreesItsKey() throws Exception {
        deploy(ECHO_STATUS);
        for (String status : List.of("401", "403", "425", "429")) {
            assertThat(twice(status)).containsExactly(status, status);
        }
        assertThat(received).hasSize(8);
    }

    @Test
    void unavailableWithRetryAfterFreesTheKey() throws Exception {
        deploy(request -> Reply.of(503, "").with("Retry-After", "5"));
        assertThat(twice("k")).containsExactly("503", "503");
        assertThat(received).hasSize(2);
    }

    @Test
    void aGatewayErrorPutsTheKeyInDoubt() throws Exception {
        deploy(ECHO_STATUS);
        for (String status : List.of("502", "503", "504")) {
            assertThat(twice(status)).containsExactly(status, "502 outcome-unknown");
            assertThat(statusOf(status).text()).contains("\"in-doubt\"");
        }
        assertThat(received).hasSize(3);
    }

    @Test
    void aTimeoutThatTheServiceOrItsCdnAnswersPutsTheKeyInDoubt() throws Exception {
        deploy(ECHO_STATUS);
        List<String> statuses = List.of("408", "499", "520", "522", "524", "530", "598", "599");
        for (String status : statuses) {
            assertThat(twice(status)).containsExactly(status, "502 outcome-unknown");
        }
        assertThat(received).hasSameSizeAs(statuses);
    }

    @Test
    void everyOtherStatusIsStored() throws Exception {
        deploy(ECHO_STATUS);
        for (String status : List.of("200", "400", "402", "404", "409", "422", "500")) {
            assertThat(twice(status)).containsExactly(status, status + " replayed");
        }
        assertThat(received).hasSize(7);
    }

    @Test
    void anUnhandledExceptionPutsTheKeyInDoubtAndKeepsItBound() throws Exception {
        deploy(request -> {
            throw new IllegalStateException("after the charge");
        });
        assertThat(post().key("k").send().status()).isGreaterThanOrEqualTo(500);
        assertThat(post().key("k").send().summary()).isEqualTo("502 outcome-unknown");
        assertThat(post().key("k").body("other").send().summary()).isEqualTo("422 key-reused");
        assertThat(received).hasSize(1);
    }

    @Test
    void aRerunThatIsDeclinedOrMeetsAConflictReturnsToDoubt() throws Exception {
        List<Integer> statuses = List.of(504, 429, 409, 201);
        deploy(setup -> setup.reruns = true, request -> Reply.of(statuses.get(received.size() - 1), ""));
        for (int status : statuses.subList(0, 3)) {
            assertThat(post().key("k").send().status()).isEqualTo(status);
            assertThat(statusOf("k").text()).contains("\"in-doubt\"");
        }
        assertThat(twice("k", "")).containsExactly("201", "201 replayed");
    }

    @Test
    void aRefusalByASemelFurtherInIsPassedOnAndNeverStored() throws Exception {
        deploy(request -> refusalOf(request, ""));
        List<String> refusals = List.of(
                "400 key-invalid",
                "408 request-timeout",
                "409 in-progress",
                "413 request-too-large",
                "422 key-reused",
                "422 credential-changed",
                "502 upstream-unreachable",
                "503 store-unavailable");
        for (String refusal : refusals) {
            assertThat(twice(refusal.substring(4), refusal)).containsExactly(refusal, refusal);
        }
        assertThat(received).hasSize(2 * refusals.size());
    }

    @Test
    void doubtAndALostResponseFurtherInKeepTheirMeaning() throws Exception {
        deploy(request -> refusalOf(request, ",\"firstStatus\":201").with("Location", "/payments/7"));
        assertThat(twice("doubt", "504 outcome-unknown")).containsExactly("504 outcome-unknown", "502 outcome-unknown");
        assertThat(twice("lost", "410 response-not-stored")).containsOnly("410 response-not-stored");
        assertThat(statusOf("lost").text()).contains("\"completed\"", "201");
        assertThat(received).hasSize(2);
    }

    @Test
    void aRequestThatASemelFurtherInMayBeCarryingOutIsNeverCancelled() throws Exception {
        deploy(request -> switch (request.headers("Accept").get(0)) {
            case "limited" -> Reply.of(429, "");
            case "done" -> Reply.of(201, "");
            default -> refusalOf(request, "");
        });
        for (String refusal : List.of("409 in-progress", "422 credential-changed", "410 response-not-stored")) {
            Sender payment = post().key(refusal.substring(4)).body(refusal);
            Sender cancel = request("POST", "/_semel/keys/" + refusal.substring(4) + "/cancel");
            payment.with("Accept", "refusal").send();
            assertThat(cancel.send().text()).as(refusal).contains("running");

            assertThat(payment.with("Accept", "limited").send().status()).isEqualTo(429);
            assertThat(cancel.send().text()).as(refusal).contains("running");
            assertThat(payment.with("Accept", "done").send().summary()).isEqualTo("201");
            assertThat(cancel.send().text()).contains("completed");
        }
        post().key("k").with("Accept", "refusal").body("503 store-unavailable").send();
        assertThat(request("POST", "/_semel/keys/k/cancel").send().text()).contains("cancelled");
    }

    @Test
    void aServiceThatActsAndRelaysTheRefusalOfItsOwnCallDoesNotActAgain() throws Exception {
        deploy(request -> problem(request.text(), "").with("Retry-After", "1"));

        assertThat(twice("busy", "409 in-progress")).containsExactly("409 in-progress", "502 outcome-unknown");
        assertThat(twice("down", "503 store-unavailable"))
                .containsExactly("503 store-unavailable", "502 outcome-unknown");
        assertThat(twice("reused", "422 key-reused")).containsExactly("422 key-reused", "422 key-reused replayed");
        assertThat(received).hasSize(3);
    }

    @Test
    void aRefusalNamesTheRequestThatItRefuses() throws Exception {
        deploy(setup -> setup.maxRequestBytes = 1, counting);

        Reply refusal = post().key("k")
                .with("Semel-Downstream-Key", "d")
                .body("too long")
                .send();

        assertThat(refusal.summary()).isEqualTo("413 request-too-large");
        assertThat(refusal.headers("Semel-Refused")).containsExactly(nameOf("k", "d"));
    }

    @Test
    void anApplicationsOwnProblemIsStored() throws Exception {
        deploy(request -> problem(request.text(), ""));
        assertThat(twice("own", "409 out-of-stock")).containsExactly("409 out-of-stock", "409 out-of-stock replayed");
        assertThat(twice("alike", "402 in-progress")).containsExactly("402 in-progress", "402 in-progress replayed");
    }

    private List<String> twice(String keyAndBody) {
        return twice(keyAndBody, keyAndBody);
    }

    private List<String> twice(String key, String body) {
        Sender request = post().key(key).body(body);
        return List.of(request.send().summary(), request.send().summary());
    }

    private static Reply refusalOf(ReceivedRequest request, String moreMembers) throws NoSuchAlgorithmException {
        String name = nameOf(
                String.join(",", request.headers("Idempotency-Key")),
                String.join(",", request.headers("Semel-Downstream-Key")));
        return problem(request.text(), moreMembers).with("Semel-Refused", name);
    }

    private static String nameOf(String key, String downstreamKey) throws NoSuchAlgorithmException {
        byte[] keys = (key + "\n" + downstreamKey).getBytes(StandardCharsets.UTF_8);
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(keys));
    }

    private static Reply problem(String statusAndCode, String moreMembers) {
        String code = statusAndCode.substring(4);
        String body = "{\"type\":\"urn:semel:problem:%s\",\"code\":\"%s\"%s}".formatted(code, code, moreMembers);
        return Reply.of(Integer.parseInt(statusAndCode.substring(0, 3)), body)
                .with("Content-Type", "application/problem+json");
    }
}
