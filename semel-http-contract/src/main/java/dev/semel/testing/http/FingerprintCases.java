package dev.semel.testing.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;

/** When a retry is the same request. */
abstract class FingerprintCases extends Cases {

    FingerprintCases(HttpContract contract) {
        super(contract);
    }

    @Test
    void aKeyReusedForAnotherRequestIsRefusedWhileRunningAndAfter() throws Exception {
        deploy(held);
        String amount = "{\"amount\":100}";
        List<Sender> others = List.of(
                request("POST", "/pay?to=a").json("{\"amount\":101}"),
                request("POST", "/refund?to=a").json(amount),
                request("POST", "/pay?to=b").json(amount),
                request("PUT", "/pay?to=a").json(amount),
                request("POST", "/pay?to=a").with("Content-Type", "text/plain").body(amount));

        var first = request("POST", "/pay?to=a").key("k").json(amount).sendAsync();
        until(() -> arrivals.size() == 1);
        assertThat(others).map(other -> other.key("k").send().summary()).containsOnly("422 key-reused");

        release.countDown();
        first.join();
        assertThat(others).map(other -> other.key("k").send().summary()).containsOnly("422 key-reused");
        assertThat(arrivals).hasSize(1);
    }

    @Test
    void jsonWithItsMembersReorderedIsAReplayAndTheHandlerSeesTheOriginal() throws Exception {
        deploy(counting);
        String original = "{\"b\":[1,{\"y\":2,\"x\":\"é\"}],\"a\":null}";
        post().key("k").json(original).send();
        Reply retry = post().key("k")
                .with("Content-Type", "Application/JSON; Charset=\"UTF8\"")
                .body("{ \"a\": null,\r\n  \"b\": [1, {\"x\": \"\\u00e9\", \"y\": 2}] }\n")
                .send();
        assertThat(retry.summary()).isEqualTo("201 replayed");
        assertThat(arrivals).map(Arrival::text).containsExactly(original);
    }

    @Test
    void neighbouringLargeNumbersAreDifferentRequests() throws Exception {
        deploy(counting);
        post().key("k").json("{\"id\":9007199254740993}").send();
        assertThat(post().key("k").json("{\"id\":9007199254740992}").send().summary())
                .isEqualTo("422 key-reused");
    }

    @Test
    void jsonThatIsBrokenOrAmbiguousOrTooDeepIsComparedAsBytes() throws Exception {
        deploy(counting);
        List<String> bodies = List.of("{\"a\":", "{\"a\":1,\"a\":2}", "[".repeat(50_000) + "]".repeat(50_000));
        for (String body : bodies) {
            Sender request = post().key("k" + body.length());
            assertThat(request.json(body).send().summary()).isEqualTo("201");
            assertThat(request.json(body).send().summary()).isEqualTo("201 replayed");
            assertThat(request.json(body + " ").send().summary()).isEqualTo("422 key-reused");
        }
    }

    @Test
    void anUploadWithANewBoundaryIsAReplayButOneChangedByteIsNot() throws Exception {
        deploy(counting);
        byte[] file = randomBytes(300_000);
        assertThat(upload("first", file).send().summary()).isEqualTo("201");
        assertThat(upload("a-second-boundary", file).send().summary()).isEqualTo("201 replayed");
        file[200_000] ^= 1;
        assertThat(upload("first", file).send().summary()).isEqualTo("422 key-reused");
    }

    @Test
    void aBodyIsTheSameWhetherItIsChunkedOrNot() throws Exception {
        deploy(counting);
        byte[] body = randomBytes(200_000);
        post().key("k").chunked(body).send();
        assertThat(post().key("k").body(body).send().summary()).isEqualTo("201 replayed");
        assertThat(arrivals.get(0).body()).isEqualTo(body);
    }

    private Sender upload(String boundary, byte[] file) {
        String body =
                "--" + boundary + "\r\nContent-Disposition: form-data; name=\"note\"\r\n\r\nhello\r\n--" + boundary
                        + "\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.bin\"\r\n\r\n"
                        + new String(file, StandardCharsets.ISO_8859_1) + "\r\n--" + boundary + "--\r\n";
        return post().key("k")
                .with("Content-Type", "multipart/form-data; boundary=" + boundary)
                .body(body.getBytes(StandardCharsets.ISO_8859_1));
    }
}
