package dev.semel.http.internal.fingerprint;

import static dev.semel.http.internal.Samples.headers;
import static dev.semel.http.internal.Samples.latin1;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.Samples;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.testing.Fuzz;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** Paths, queries, forms and compressed bodies: one meaning has one fingerprint, and no two meanings share one. */
class CanonicalFuzzTest {
    private static final HttpRules RULES = HttpRules.defaults();
    private static final String ALPHABET = "ab1 +&=%;\0\u00fe\u00ff";
    private static final String[] TOKENS = {"&", "=", "+", "%", "%2", "%20", "%26", "%3D", "%2B", "%25", "a=1"};

    @Test
    void aFormOrAQueryMayBeSpeltAndOrderedInAnyWay() {
        Fuzz.run(2_000, fuzz -> {
            Map<String, List<String>> fields = fields(fuzz);

            assertThat(ofForm(spell(fuzz, fields))).isEqualTo(ofForm(spell(fuzz, fields)));
            assertThat(ofQuery(spell(fuzz, fields))).isEqualTo(ofQuery(spell(fuzz, fields)));
        });
    }

    @Test
    void aDamagedQueryKeepsItsFingerprintExactlyIfItKeepsItsFields() {
        Fuzz.run(6_000, Set.of("same", "other"), fuzz -> {
            Map<String, List<String>> fields = fields(fuzz);
            String sound = spell(fuzz, fields);
            String damaged = new String(fuzz.mutate(sound, TOKENS).getBytes(ISO_8859_1), ISO_8859_1);

            boolean same = ofQuery(damaged).equals(ofQuery(sound));

            assertThat(same).isEqualTo(fieldsIn(damaged).equals(fields));
            return same ? "same" : "other";
        });
    }

    @Test
    void aFormPastALimitIsComparedAsBytes() {
        String most = "a=1&".repeat(FormDigest.MAX_FIELDS - 1);
        assertThat(ofForm(most + "b=2")).isEqualTo(ofForm("b=2&" + most));
        assertThat(ofForm(most + "b=2&c")).isNotEqualTo(ofForm("c&b=2&" + most)).isEqualTo(ofForm(most + "b=2&c"));

        String longName = "n".repeat(FormDigest.MAX_NAME_BYTES + 1);
        assertThat(ofQuery(longName + "=1")).isNotEqualTo(ofQuery(longName + "=2"));
    }

    @Test
    void twoPathsShareAFingerprintOnlyIfTheyHaveTheSameSegments() {
        Map<String, List<String>> seen = new HashMap<>();
        Fuzz.run(5_000, fuzz -> {
            String path = "/"
                    + String.join(
                            "", fuzz.list(4, () -> fuzz.oneOf("a", "A", "/", "%", "2", "F", "%61", "%2f", "%25")));
            List<String> segments = Arrays.stream(
                            path.replaceAll("(?<=.)/$", "").split("/", -1))
                    .map(CanonicalFuzzTest::unescape)
                    .toList();

            assertThat(seen.computeIfAbsent(ofPath(path), first -> segments)).isEqualTo(segments);
        });
        assertThat(List.of("/caf%c3%a9/%7Ea/", "/caf\u00c3\u00a9/~%61"))
                .map(CanonicalFuzzTest::ofPath)
                .containsOnly(ofPath("/caf%C3%A9/~a"));
    }

    @Test
    void aBodyMayBeCompressedInAnyWay() {
        Fuzz.run(500, fuzz -> {
            byte[] content = fuzz.bytes(3_000);
            int cut = fuzz.below(content.length + 1);
            ByteArrayOutputStream members = new ByteArrayOutputStream();
            members.write(gzip(Arrays.copyOf(content, cut)));
            members.write(gzip(Arrays.copyOfRange(content, cut, content.length)));

            assertThat(List.of(
                            ofPacked(fuzz.oneOf("gzip", "X-GZIP"), members.toByteArray()),
                            ofPacked("deflate", deflate(content, new Deflater(fuzz.below(10))))))
                    .containsOnly(ofPacked("identity", content));
        });
    }

    @Test
    void aDamagedCompressedBodyNeverPassesForAnotherContent() {
        Fuzz.run(2_000, fuzz -> {
            byte[] damaged = fuzz.mutate(gzip("amount=100".getBytes(ISO_8859_1)));

            for (String other : List.of("amount=10", "amount=101", "a")) {
                assertThat(ofPacked("gzip", damaged)).isNotEqualTo(ofPacked("identity", other.getBytes(ISO_8859_1)));
            }
        });
    }

    /** The JDK looks for another member only if its source says that bytes remain. */
    @Test
    void aSecondGzipMemberCountsWhereverTheFirstEnds() throws IOException {
        for (int length = 8_100; length < 8_200; length++) {
            byte[] noise = new byte[length];
            new Random(1).nextBytes(noise);
            ByteArrayOutputStream two = new ByteArrayOutputStream();
            two.write(gzip(noise));
            two.write(gzip(new byte[] {1}));

            assertThat(ofPacked("gzip", two.toByteArray())).isNotEqualTo(ofPacked("identity", noise));
        }
    }

    @Test
    void bodiesThatCannotBeUnpackedAreToldApartByTheirBytesAndCoding() throws IOException {
        List<String> fingerprints = new ArrayList<>();
        for (String text : List.of("one", "two")) {
            Deflater withDictionary = new Deflater();
            withDictionary.setDictionary(new byte[] {1, 2, 3});
            byte[] bytes = deflate(text.getBytes(ISO_8859_1), withDictionary);
            List.of("deflate", "br", "gzip", "identity").forEach(coding -> fingerprints.add(ofPacked(coding, bytes)));
        }
        assertThat(fingerprints).doesNotHaveDuplicates();
    }

    @Test
    void aCompressedBodyIsParsedOnlyIfThereIsRoomForWhatItHolds() throws IOException {
        Request request = new Request("POST", "/", null, headers("Content-Encoding", "gzip"));
        Body body = Body.of(gzip(new byte[100_000]));

        assertThatThrownBy(() -> new Fingerprint(RULES).of(request, body, bytes -> bytes < 100_000))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        refusal -> assertThat(refusal.problem()).isEqualTo(Problem.OVERLOADED));
    }

    private static Map<String, List<String>> fields(Fuzz fuzz) {
        Map<String, List<String>> fields = new TreeMap<>();
        do {
            fields.computeIfAbsent(fuzz.text(ALPHABET, 1), name -> new ArrayList<>())
                    .add(fuzz.text(ALPHABET, 3));
        } while (!fuzz.oneIn(3));
        return fields;
    }

    private static String spell(Fuzz fuzz, Map<String, List<String>> fields) {
        List<String> names = new ArrayList<>();
        Map<String, Iterator<String>> values = new HashMap<>();
        fields.forEach((name, all) -> {
            all.forEach(value -> names.add(name));
            values.put(name, all.iterator());
        });
        StringBuilder spelt = new StringBuilder(fuzz.oneOf("", "&"));
        for (String name : fuzz.shuffled(names)) {
            spelt.append(
                    escape(fuzz, name) + "=" + escape(fuzz, values.get(name).next()) + fuzz.oneOf("&", "&&"));
        }
        return spelt.toString();
    }

    private static String escape(Fuzz fuzz, String text) {
        StringBuilder escaped = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            boolean plain = "+&=%".indexOf(c) < 0 && fuzz.oneIn(2);
            escaped.append(
                    plain
                            ? "" + (c == ' ' ? '+' : c)
                            : fuzz.oneOf("%%%02x", "%%%02X").formatted((int) c));
        }
        return escaped.toString();
    }

    /** The oracle. */
    private static Map<String, List<String>> fieldsIn(String query) {
        Map<String, List<String>> fields = new TreeMap<>();
        for (String field : query.split("&", -1)) {
            String[] pair = field.replace('+', ' ').split("=", 2);
            if (!field.isEmpty()) {
                fields.computeIfAbsent(unescape(pair[0]), name -> new ArrayList<>())
                        .add(pair.length == 2 ? unescape(pair[1]) : "");
            }
        }
        return fields;
    }

    private static String unescape(String text) {
        return URLDecoder.decode(text.replaceAll("%(?!\\p{XDigit}{2})", "%25"), ISO_8859_1);
    }

    private static byte[] gzip(byte[] content) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(bytes)) {
            gzip.write(content);
        }
        return bytes.toByteArray();
    }

    private static byte[] deflate(byte[] content, Deflater deflater) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream deflate = new DeflaterOutputStream(bytes, deflater)) {
            deflate.write(content);
        }
        deflater.end();
        return bytes.toByteArray();
    }

    private static String ofPath(String path) {
        return Samples.fingerprint(RULES, new Request("POST", path, null, Headers.NONE), Body.EMPTY);
    }

    private static String ofQuery(String query) {
        return Samples.fingerprint(RULES, new Request("POST", "/", query, Headers.NONE), Body.EMPTY);
    }

    private static String ofForm(String form) {
        Headers type = headers("Content-Type", "application/x-www-form-urlencoded");
        return Samples.fingerprint(RULES, new Request("POST", "/", null, type), latin1(form));
    }

    private static String ofPacked(String coding, byte[] body) {
        Request request = new Request("POST", "/", null, headers("Content-Encoding", coding));
        return Samples.fingerprint(RULES, request, Body.of(body));
    }
}
