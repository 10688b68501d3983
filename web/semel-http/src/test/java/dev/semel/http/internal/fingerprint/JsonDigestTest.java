package dev.semel.http.internal.fingerprint;

import static dev.semel.http.internal.Samples.latin1;
import static dev.semel.http.internal.Samples.utf8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.http.internal.Samples;
import dev.semel.http.internal.message.Body;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonDigestTest {
    private static final List<String> LITERALS = List.of("0", "1", "10", "1.0", "-1", "true", "false", "null");

    private final Random random = new Random(3);

    /** The documents are small and alike, so that any two ways to confuse them are soon tried. */
    @Test
    void twoDocumentsShareADigestExactlyWhenTheyAreEqual() {
        Map<String, Object> documentByDigest = new HashMap<>();
        for (int i = 0; i < 10_000; i++) {
            Object document = value(3);
            String digest = digest(spell(document));
            assertThat(digest(spell(document))).isEqualTo(digest);
            assertThat(documentByDigest.computeIfAbsent(digest, first -> document))
                    .isEqualTo(document);
        }
        assertThat(documentByDigest).hasSizeGreaterThan(2_000);
    }

    @Test
    void numbersAndLoneSurrogatesAreKeptExact() {
        assertThat(List.of(
                        "9007199254740992",
                        "9007199254740993",
                        "0.1",
                        "0.10000000000000000000001",
                        "1e999999999",
                        "2e999999999",
                        "\"0.1\"",
                        "\"\\ud800\"",
                        "\"\\ud801\"",
                        "\"?\""))
                .map(JsonDigestTest::digest)
                .doesNotHaveDuplicates();
    }

    @Test
    void aByteOrderMarkDoesNotCount() {
        assertThat(digest("\ufeff{}")).isEqualTo(digest("{}"));
    }

    @Test
    void aLongStringCountsToItsLastCharacterHoweverItIsEscaped() {
        String text = "é".repeat(300_000);
        assertThat(digest("[\"" + text + "a\"]"))
                .isEqualTo(digest(" [ \"\\u00e9" + text.substring(1) + "a\"]"))
                .isNotEqualTo(digest("[\"" + text + "b\"]"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " ",
                "{} {}",
                "1 2",
                "[",
                "[1,]",
                "{a:1}",
                "01",
                "NaN",
                "{\"a\":1,\"\\u0061\":1}",
                "\"\u00ff\"",
                "\"\u00c0\u00af\"",
                "{\0}\0"
            })
    void anythingButOneUnambiguousDocumentHasNoDigest(String bytes) {
        assertThat(digestOf(latin1(bytes))).isEmpty();
    }

    @Test
    void depthAndOpenMembersAreLimitedButTheirTotalIsNot() {
        assertThat(digestOf(utf8("{\"a\":".repeat(200) + "1" + "}".repeat(200))))
                .isPresent();
        assertThat(digestOf(utf8("{\"a\":".repeat(201) + "1" + "}".repeat(201))))
                .isEmpty();

        String widest = objectWith(JsonDigest.MAX_OPEN_MEMBERS);
        assertThat(digestOf(utf8("[" + widest + "," + widest + "]"))).isPresent();
        assertThat(digestOf(utf8("{\"a\":" + widest + "}"))).isEmpty();
    }

    private static String objectWith(int members) {
        return IntStream.range(0, members).mapToObj(i -> "\"" + i + "\":0").collect(Collectors.joining(",", "{", "}"));
    }

    private static String digest(String json) {
        return HexFormat.of().formatHex(digestOf(utf8(json)).orElseThrow());
    }

    private record Literal(String text) {}

    private Object value(int depth) {
        int size = random.nextInt(4);
        return switch (random.nextInt(depth == 0 ? 2 : 5)) {
            case 0 -> new Literal(LITERALS.get(random.nextInt(LITERALS.size())));
            case 1 -> Samples.text(random, "10é]", 2);
            case 2 -> IntStream.range(0, size).mapToObj(i -> value(depth - 1)).toList();
            default -> {
                Map<String, Object> members = new TreeMap<>();
                IntStream.range(0, size).forEach(i -> members.put(Samples.text(random, "10é", 2), value(depth - 1)));
                yield members;
            }
        };
    }

    private String spell(Object value) {
        return Samples.text(random, " \t\r\n", 1) + spellBare(value) + Samples.text(random, " \n", 1);
    }

    private String spellBare(Object value) {
        if (value instanceof List<?> elements) {
            return elements.stream().map(this::spell).collect(Collectors.joining(",", "[", "]"));
        }
        if (value instanceof Map<?, ?> object) {
            List<String> members = new ArrayList<>();
            object.forEach((name, member) -> members.add(spell(name) + ":" + spell(member)));
            Collections.shuffle(members, random);
            return "{" + String.join(",", members) + "}";
        }
        if (value instanceof String text) {
            return text.chars()
                    .mapToObj(c -> random.nextBoolean() ? Character.toString(c) : "\\u%04x".formatted(c))
                    .collect(Collectors.joining("", "\"", "\""));
        }
        return ((Literal) value).text();
    }

    private static Optional<byte[]> digestOf(Body body) {
        return JsonDigest.of(body, IgnoredMembers.NOTHING);
    }
}
