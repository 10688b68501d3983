package dev.semel.http.internal.fingerprint;

import static dev.semel.http.internal.Samples.headers;
import static dev.semel.http.internal.Samples.latin1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.Samples;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FingerprintTest {
    private static final String FIELD = "Content-Disposition: form-data; name=\"a\"\r\n\r\n";

    /** If this fails, every retry of a request that an earlier release stored would be refused as key-reused. */
    @Test
    void theFirstSchemesFingerprintsNeverChange() {
        assertThat(List.of(
                        inFirstScheme("application/json", "{\"b\":[1.50,null],\"a\":\"x\"}"),
                        inFirstScheme("multipart/form-data; boundary=b", "--b\r\n" + FIELD + "1\r\n--b--\r\n"),
                        inFirstScheme("text/plain; charset=ISO-8859-1", "hello")))
                .containsExactly(
                        "ac3f847703a0d6ebc5fc765f61aa6854f9b89486801501e6f6e7b651bc179444",
                        "7bbfd5807e7e381bc16ad6f3a0c991be7f1206c21f0d5aed7ad275cb000ddedd",
                        "82cd49f6229b540b5f4b817df06f594b083024577aca566d09b4f53ee5b2ac3c");
    }

    @Test
    void fingerprintsNeverChange() {
        assertThat(List.of(
                        of("application/json", "{\"b\":[1.50,null],\"a\":\"x\"}"),
                        multipart("b", List.of(FIELD + "1")),
                        of("application/x-www-form-urlencoded", "b=1&a=x+y"),
                        of("text/plain; charset=ISO-8859-1", "hello"),
                        of("text/plain", "")))
                .containsExactly(
                        "921eedb37245d6e49b10f465cbe1e64c5637863a0468a9c40b515fb82c42c451",
                        "bb389f4c5dce6732df1c300f6d46ac6e540c0a884d71c15f330c0fe3511848a0",
                        "9c0c0f83e8b0ec2f3bbff3e0e3c4e47ca8c3287f2a3c64a30bea0209802de2d1",
                        "9acbd94d2d028cdfa8b086a810a62b11c97dd9cb5e1f8665c6df0c169f91b350",
                        "6989c8cf3207a8d734bd6842e2eac049c1bd9f68b4a0d69f59caeca126851fb1");
    }

    @Test
    void thePartsOfARequestDoNotRunTogether() {
        assertThat(List.of(
                        new Request("POST", "/a", "b", Headers.NONE),
                        new Request("POST", "/ab", null, Headers.NONE),
                        new Request("POST", "/a", null, headers("Content-Type", "b")),
                        new Request("PUT", "/a", "b", Headers.NONE)))
                .map(request -> Samples.fingerprint(HttpRules.defaults(), request, latin1("x")))
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            application/json               | APPLICATION/Json;charset=UTF-8;
            application/json               | application/json ; Charset = "utf8"
            text/plain; charset=ISO-8859-1 | text/plain;charset=iso_8859_1
            text/x; a=1; b="2"             | text/x;B=2;a="\\1"
            """)
    void spellingsOfOneMediaTypeReadTheSame(String one, String other) {
        assertThat(of(one, "{}")).isEqualTo(of(other, "{}"));
    }

    @Test
    void differentMediaTypesDiffer() {
        assertThat(Stream.of(
                        "application/json",
                        "application/merge-patch+json",
                        "application/json; version=2",
                        "application/json; version=3",
                        "application/json; version=2; version=3",
                        "application/json; charset=utf-16",
                        "application/json, text/plain",
                        "text/x; a=B",
                        "text/x; a=b",
                        "json"))
                .map(type -> of(type, "{}"))
                .doesNotHaveDuplicates();
    }

    @Test
    void onlyABodyThatClaimsToBeJsonIsReadAsJson() {
        assertThat(of("application/vnd.api+json", "{ }")).isEqualTo(of("application/vnd.api+json", "{}"));
        assertThat(of("text/plain", "{ }")).isNotEqualTo(of("text/plain", "{}"));
    }

    @Test
    void anyMediaTypeAtAllGivesAFingerprint() {
        Random random = new Random(4);
        for (int i = 0; i < 10_000; i++) {
            String type = "multipart/form-data" + Samples.text(random, "; =\"\\a,", 3) + ";boundary="
                    + Samples.text(random, "; =\"\\b(é", 5);
            assertThat(of(type, "--b\r\n\r\n1\r\n--b--")).isNotEqualTo(of(type, "--b\r\n\r\n2\r\n--b--"));
        }
    }

    @Test
    void twoUploadsShareAFingerprintExactlyWhenTheirPartsAreEqual() {
        Random random = new Random(5);
        Map<String, List<String>> partsByFingerprint = new HashMap<>();
        for (int i = 0; i < 3_000; i++) {
            List<String> parts = Stream.generate(
                            () -> "Content-Disposition: form-data; name=\"" + Samples.text(random, "a\u00fe\u00ff", 1)
                                    + "\"\r\n\r\n" + Samples.text(random, "\r\n-x \0", 4))
                    .limit(1 + random.nextInt(2))
                    .toList();
            String fingerprint = multipart("first", parts);
            assertThat(multipart("B" + Samples.text(random, "ab'()+_,-./:=?", 60), parts))
                    .as("%s", parts)
                    .isEqualTo(fingerprint);
            List<String> byName = parts.stream()
                    .sorted(Comparator.comparing(part -> part.substring(0, part.indexOf('\r'))))
                    .toList();
            assertThat(partsByFingerprint.computeIfAbsent(fingerprint, first -> byName))
                    .isEqualTo(byName);
        }
    }

    @Test
    void aPartsHeadersMayBeSpeltAndOrderedDifferently() {
        assertThat(multipart("b", List.of("Content-Type: text/plain\r\nX-A:  1\r\n\r\nx")))
                .isEqualTo(multipart("c", List.of("x-a:1\r\ncontent-type: text/plain\r\n\r\nx")));
    }

    @Test
    void aPartThatIsItselfMultipartCountsAsBytes() {
        String nested = "Content-Type: multipart/mixed; boundary=in\r\n\r\n--in %s\r\n\r\nx\r\n--in--";
        assertThat(multipart("b", List.of(nested.formatted("one"))))
                .isEqualTo(multipart("c", List.of(nested.formatted("one"))))
                .isNotEqualTo(multipart("b", List.of(nested.formatted("two"))));
    }

    @Test
    void anUploadThatIsCutShortOrHasMoreAroundItIsAnotherRequest() {
        String part = "--b\r\n" + FIELD + "1\r\n";
        assertThat(Stream.of(
                        part + "--b--\r\n",
                        part,
                        part + "--b\r\n",
                        part + "--b--one\r\n",
                        part + "--b two\r\n" + FIELD + "2\r\n--b--",
                        part + "--b three\r\n" + FIELD + "2\r\n--b--",
                        "before\r\n" + part + "--b--\r\n",
                        part + "--b--\r\n" + part,
                        "--b\r\nno colon\r\n" + FIELD + "1\r\n--b--\r\n",
                        "no parts",
                        "none at all"))
                .map(body -> of("multipart/form-data; boundary=b", body))
                .doesNotHaveDuplicates();
    }

    @Test
    void anEmptyFormMayChangeItsBoundary() {
        assertThat(of("multipart/form-data; boundary=a", "--a--\r\n"))
                .isEqualTo(of("multipart/form-data; boundary=b", "--b--\r\n"))
                .isNotEqualTo(of("multipart/form-data; boundary=b", "--b--\r\nmore"));
    }

    @Test
    void anUploadWithTooManyPartsIsComparedAsBytes() {
        List<String> parts = Stream.generate(() -> FIELD)
                .limit(MultipartDigest.MAX_PARTS + 1)
                .toList();
        assertThat(multipart("b", parts)).isNotEqualTo(multipart("c", parts));
        List<String> most = parts.subList(1, parts.size());
        assertThat(multipart("b", most)).isEqualTo(multipart("c", most));
    }

    private static String multipart(String boundary, List<String> parts) {
        String body = parts.stream()
                .map(part -> "--" + boundary + "\r\n" + part + "\r\n")
                .collect(Collectors.joining("", "", "--" + boundary + "--\r\n"));
        return of("multipart/form-data; boundary=\"" + boundary + "\"", body);
    }

    private static String of(String mediaType, String bytes) {
        Request request = new Request("POST", "/pay", "a=1", headers("Content-Type", mediaType));
        return Samples.fingerprint(HttpRules.defaults(), request, latin1(bytes));
    }

    private static String inFirstScheme(String mediaType, String bytes) {
        Request request = new Request("POST", "/pay", "a=1", headers("Content-Type", mediaType));
        return HexFormat.of().formatHex(new FingerprintV1(HttpRules.defaults()).fingerprint(request, latin1(bytes)));
    }
}
