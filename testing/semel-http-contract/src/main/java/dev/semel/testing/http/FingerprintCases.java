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
        until(() -> received.size() == 1);
        assertThat(others).map(other -> other.key("k").send().summary()).containsOnly("422 key-reused");

        release.countDown();
        first.join();
        assertThat(others).map(other -> other.key("k").send().summary()).containsOnly("422 key-reused");
        assertThat(received).hasSize(1);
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
        assertThat(received).map(ReceivedRequest::text).containsExactly(original);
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
        assertThat(received.get(0).body()).isEqualTo(body);
    }

    @Test
    void aQueryMayBeReorderedAndEncodedAnewButNotChanged() throws Exception {
        deploy(counting);
        assertThat(List.of("a=1&b=x%20y&a=2", "b=x+y&a=1&a=2", "%61=1&a=%32&b=x%20y&"))
                .map(query -> request("POST", "/pay?" + query).key("k").send().summary())
                .containsExactly("201", "201 replayed", "201 replayed");
        assertThat(List.of("a=2&b=x%20y&a=1", "a=1&b=x%2By&a=2", "a=1&b=x%20y", "a=1&b=x%20y%26a%3D2"))
                .map(query -> request("POST", "/pay?" + query).key("k").send().summary())
                .containsOnly("422 key-reused");
        assertThat(received).map(ReceivedRequest::target).containsExactly("/pay?a=1&b=x%20y&a=2");
    }

    @Test
    void aFormsFieldsMayBeReorderedAndEncodedAnewButNotChanged() throws Exception {
        deploy(counting);
        assertThat(List.of("a=1&b=x%20y&a=2", "b=x+y&a=1&a=2", "a=2&b=x+y&a=1", "a=1&b=x%2By&a=2"))
                .map(fields -> form("k", fields))
                .containsExactly("201", "201 replayed", "422 key-reused", "422 key-reused");
    }

    @Test
    void aChangeThatOnlyLooksLikeAnotherSpellingOfAFormIsNoticed() throws Exception {
        deploy(counting);
        form("rows", "row[][id]=1&row[][gift]=yes&row[][id]=2");
        assertThat(form("rows", "row[][id]=1&row[][id]=2&row[][gift]=yes")).isEqualTo("422 key-reused");
        form("json", "{\"to\":\"a+b\"}");
        assertThat(form("json", "{\"to\":\"a b\"}")).isEqualTo("422 key-reused");
    }

    @Test
    void theFieldsOfAMultipartFormMayBeReorderedButNotTheValuesOfOne() throws Exception {
        deploy(counting);
        assertThat(List.of("a1 b2 a3", "b2 a1 a3", "a3 b2 a1"))
                .map(this::multipartForm)
                .containsExactly("201", "201 replayed", "422 key-reused");
    }

    @Test
    void jsonThatIsCompressedAgainOrNotAtAllIsAReplay() throws Exception {
        deploy(counting);
        byte[] first = Gzip.of("{\"a\":1,\"b\":2}", 1);
        assertThat(List.of(first, Gzip.of("{\"a\":1,\"b\":2}", 2), Gzip.of("{\"b\":2,\"a\":1}", 3), Gzip.of("{}", 1)))
                .map(this::gzipped)
                .containsExactly("201", "201 replayed", "201 replayed", "422 key-reused");
        assertThat(post().key("k").json("{\"a\":1,\"b\":2}").send().summary()).isEqualTo("201 replayed");
        assertThat(received.get(0).body()).isEqualTo(first);
    }

    @Test
    void aBodyThatUnpacksToMoreThanTheLimitIsComparedAsItCame() throws Exception {
        deploy(setup -> setup.maxRequestBytes = 10_000, counting);
        String large = '"' + "x".repeat(1_000_000) + '"';
        assertThat(List.of(Gzip.of(large, 1), Gzip.of(large, 1), Gzip.of(large + "1", 1)))
                .map(this::gzipped)
                .containsExactly("201", "201 replayed", "422 key-reused");
    }

    @Test
    void anEmptyBodyIsTheSameWithAnyMediaTypeOrNone() throws Exception {
        deploy(counting);
        post().key("k").send();
        assertThat(List.of("application/json", "application/x-www-form-urlencoded", "text/plain"))
                .map(type -> post().key("k").with("Content-Type", type).send().summary())
                .containsOnly("201 replayed");
        assertThat(post().key("k").json("{}").send().summary()).isEqualTo("422 key-reused");
    }

    @Test
    void aHeaderThatSaysWhatIsAskedForIsPartOfTheRequest() throws Exception {
        deploy(counting);
        for (String header : List.of("If-Match", "X-HTTP-Method-Override", "SOAPAction", "Content-Disposition")) {
            assertThat(List.of("a", "a", "b"))
                    .map(value -> post().key(header).with(header, value).send().summary())
                    .containsExactly("201", "201 replayed", "422 key-reused");
        }
    }

    private String form(String key, String fields) {
        return post().key(key)
                .with("Content-Type", "application/x-www-form-urlencoded")
                .body(fields)
                .send()
                .summary();
    }

    /** Each word is a field: a letter for its name, and then its value. */
    private String multipartForm(String fields) {
        String part = "--b\r\nContent-Disposition: form-data; name=\"$1\"\r\n\r\n$2\r\n";
        return post().key("k")
                .with("Content-Type", "multipart/form-data; boundary=b")
                .body(fields.replaceAll("(\\w)(\\w+) ?", part) + "--b--\r\n")
                .send()
                .summary();
    }

    private String gzipped(byte[] body) {
        return post().key("k")
                .with("Content-Type", "application/json")
                .with("Content-Encoding", "gzip")
                .body(body)
                .send()
                .summary();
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
