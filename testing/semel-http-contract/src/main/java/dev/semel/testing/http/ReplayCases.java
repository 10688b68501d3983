package dev.semel.testing.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a retry gets. */
abstract class ReplayCases extends Cases {
    private static final int DUPLICATES = 20;

    ReplayCases(HttpContract contract) {
        super(contract);
    }

    @Test
    void aReplayHasTheFirstStatusHeadersAndBytes() throws Exception {
        byte[] body = randomBytes(150_000);
        deploy(request -> Reply.of(201, body)
                .with("Content-Type", "application/octet-stream")
                .with("Location", "/payments/7")
                .with("Link", "</b>; rel=next")
                .with("Link", "</a>; title=\"one, two\""));
        List<Reply> replies = List.of(post().key("k").send(), post().key("k").send());

        assertThat(replies).map(Reply::summary).containsExactly("201", "201 replayed");
        assertThat(replies).allSatisfy(reply -> {
            assertThat(reply.headers("Content-Type")).containsExactly("application/octet-stream");
            assertThat(reply.headers("Location")).containsExactly("/payments/7");
            assertThat(reply.headers("Link")).containsExactly("</b>; rel=next", "</a>; title=\"one, two\"");
            assertThat(reply.body()).isEqualTo(body);
        });
        assertThat(received).hasSize(1);
    }

    @Test
    void aCompressedResponseIsUnpackedForARetryThatDoesNotAcceptIt() throws Exception {
        byte[] packed = Gzip.of("paid", 0);
        deploy(request -> Reply.of(201, packed).with("Content-Encoding", "gzip"));
        Sender request = post().key("k");
        request.with("Accept-Encoding", "gzip").send();

        for (String accepted : List.of("identity", "br", "gzip;q=0, *", "")) {
            Reply retry = (accepted.isEmpty() ? request : request.with("Accept-Encoding", accepted)).send();
            assertThat(retry).hasToString("201 replayed paid");
            assertThat(retry.headers("Content-Encoding")).isEmpty();
        }
        for (String accepted : List.of("br, GZIP;q=0.5", "*")) {
            Reply retry = request.with("Accept-Encoding", accepted).send();
            assertThat(retry.body()).isEqualTo(packed);
            assertThat(retry.headers("Content-Encoding")).containsExactly("gzip");
        }
    }

    @Test
    void aResponseThatWasCompressedUnaskedIsReplayedAsItWasToARetryThatAsksNothing() throws Exception {
        byte[] packed = Gzip.of("paid", 0);
        deploy(request -> Reply.of(201, packed).with("Content-Encoding", "gzip"));
        post().key("k").send();

        Reply retry = post().key("k").send();
        assertThat(retry.body()).isEqualTo(packed);
        assertThat(retry.headers()).noneMatch(header -> header.getKey().matches("(?i)semel.*"));
        assertThat(post().key("k").with("Accept-Encoding", "identity").send()).hasToString("201 replayed paid");
    }

    @Test
    void aRetryHearsThatItWasDoneIfTheResponseUnpacksToMoreThanTheLimit() throws Exception {
        byte[] packed = Gzip.of("x".repeat(1_000_000), 0);
        deploy(
                setup -> setup.maxResponseBytes = 100_000,
                request ->
                        Reply.of(201, packed).with("Content-Encoding", "gzip").with("Location", "/reports/7"));
        post().key("k").with("Accept-Encoding", "gzip").send();
        assertNotStored(post().key("k").with("Accept-Encoding", "identity").send());
    }

    @Test
    void aCookieGoesToTheFirstCallerAlone() throws Exception {
        deploy(request -> Reply.of(200, "ok").with("Set-Cookie", "session=secret"));
        assertThat(post().key("k").send().headers("Set-Cookie")).containsExactly("session=secret");
        assertThat(post().key("k").send().headers("Set-Cookie")).isEmpty();
    }

    @Test
    void aResponseWithoutABodyIsReplayed() throws Exception {
        deploy(request -> Reply.of(204, ""));
        Sender delete = request("DELETE", "/payments/7").key("k");
        assertThat(List.of(delete.send(), delete.send(), delete.send()))
                .map(Reply::summary)
                .containsExactly("204", "204 replayed", "204 replayed");
    }

    @Test
    void aRedirectIsReplayedAndNotFollowed() throws Exception {
        deploy(request -> Reply.of(303, "").with("Location", "/receipt"));
        post().key("k").send();
        Reply retry = post().key("k").send();
        assertThat(retry.summary()).isEqualTo("303 replayed");
        assertThat(retry.headers("Location")).containsExactly("/receipt");
        assertThat(received).hasSize(1);
    }

    @Test
    void duplicatesOfARunningRequestHearInProgress() throws Exception {
        deploy(held);
        var first = post().key("k").sendAsync();
        until(() -> received.size() == 1);

        assertThat(duplicates()).map(CompletableFuture::join).allSatisfy(reply -> {
            assertThat(reply.summary()).isEqualTo("409 in-progress");
            assertThat(reply.headers("Retry-After")).containsExactly("1");
        });
        release.countDown();
        assertThat(first.join().text()).isEqualTo("run 1");
        assertThat(received).hasSize(1);
    }

    @Test
    void duplicatesThatWaitGetTheFirstResponse() throws Exception {
        deploy(setup -> setup.duplicateWait = Sender.TIMEOUT, held);
        List<CompletableFuture<Reply>> all = duplicates();
        until(() -> store().claims.get() >= DUPLICATES);
        release.countDown();

        List<Reply> replies = all.stream().map(CompletableFuture::join).toList();
        assertThat(replies).map(Reply::text).containsOnly("run 1");
        assertThat(replies).map(Reply::summary).containsOnlyOnce("201").containsOnly("201", "201 replayed");
        assertThat(received).hasSize(1);
    }

    @Test
    void aResponseOverTheLimitReachesTheFirstCallerWholeAndIsNeverRunAgain() throws Exception {
        byte[] body = randomBytes(1_000_000);
        deploy(
                setup -> setup.maxResponseBytes = 100_000,
                request -> Reply.of(201, body).with("Location", "/reports/7"));
        assertThat(post().key("k").send().body()).isEqualTo(body);
        assertNotStored(post().key("k").send());
    }

    @Test
    void aResponseThatTheStoreHasNoRoomForKeepsItsStatusAndLocation() throws Exception {
        byte[] body = randomBytes(20_000);
        deploy(request -> Reply.of(201, body).with("Location", "/reports/7"));
        store().maxPayloadBytes = 10_000;
        assertThat(post().key("k").send().body()).isEqualTo(body);
        assertNotStored(post().key("k").send());
    }

    @Test
    void aResponseOfExactlyTheLimitIsStoredAndOneByteMoreIsNot() throws Exception {
        deploy(
                setup -> setup.maxResponseBytes = 100_000,
                request -> Reply.of(200, randomBytes(Integer.parseInt(request.text()))));
        Sender fits = post().key("fits").body("100000");
        Sender over = post().key("over").body("100001");
        assertThat(List.of(fits.send(), fits.send(), over.send(), over.send()))
                .map(Reply::summary)
                .containsExactly("200", "200 replayed", "200", "410 response-not-stored");
    }

    private void assertNotStored(Reply retry) {
        assertThat(retry.summary()).isEqualTo("410 response-not-stored");
        assertThat(retry.text()).contains("\"firstStatus\":201");
        assertThat(retry.headers("Location")).containsExactly("/reports/7");
        assertThat(statusOf("k").text()).contains("\"completed\"", "201");
        assertThat(received).hasSize(1);
    }

    private List<CompletableFuture<Reply>> duplicates() {
        return Stream.generate(() -> post().key("k").sendAsync())
                .limit(DUPLICATES)
                .toList();
    }
}
