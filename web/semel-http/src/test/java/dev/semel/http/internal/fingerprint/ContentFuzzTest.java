package dev.semel.http.internal.fingerprint;

import static dev.semel.http.internal.Samples.headers;
import static dev.semel.http.internal.Samples.latin1;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.MediaType;
import dev.semel.http.internal.message.Request;
import dev.semel.testing.Fuzz;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Media types and multipart bodies: one meaning has one fingerprint, and no two meanings share one. */
class ContentFuzzTest {
    private static final Fingerprint FINGERPRINT = new Fingerprint(HttpRules.defaults());
    private static final Pattern DELIMITER = Pattern.compile("(?:^|\r?\n)--b(?=(?:--)?\r?(?:\n|\\z))");
    private static final String[] TYPE_TOKENS = {";", "=", "\"", "\\", ",", " ", "/", "charset", "boundary", "a=1"};
    private static final String[] BODY_TOKENS = {"--b", "--", "\r\n", "\r", "\n", "\r\n\r\n", ":", " ", "\t", "A: 1\r\n"
    };

    /** @param fields each as a lower-case name, a colon and a value, sorted by name */
    private record Part(List<String> fields, String content) {}

    @Test
    void anySpellingOfAMediaTypeReadsAsThatType() {
        Fuzz.run(3_000, fuzz -> {
            MediaType type = mediaType(fuzz);

            assertThat(read(spell(fuzz, type))).isEqualTo(type);
        });
    }

    @Test
    void aDamagedMediaTypeIsKeptWholeOrLosesNoLetterOrDigit() {
        Fuzz.run(5_000, Set.of("read", "kept whole"), fuzz -> {
            String value =
                    fuzz.mutate(spell(fuzz, mediaType(fuzz)), TYPE_TOKENS).strip();

            MediaType type = read(value);

            if (type.essence().equals(value)) {
                assertThat(type.parameters()).isEmpty();
                return "kept whole";
            }
            assertThat(lettersIn(type.essence() + type.parameters())).isEqualTo(lettersIn(value));
            return "read";
        });
    }

    @Test
    void anyUploadMayChangeItsBoundaryAndTheSpellingOfItsHeaders() {
        Fuzz.run(1_000, fuzz -> {
            List<Part> parts = parts(fuzz);
            String boundary = "B" + fuzz.text("ab'()+_,-./:=? ", 60) + "B";

            assertThat(fingerprint(boundary, spell(fuzz, parts, boundary)))
                    .isEqualTo(fingerprint("b", spell(fuzz, parts, "b")));
        });
    }

    @Test
    void aDamagedUploadKeepsItsFingerprintOnlyIfItKeepsItsParts() {
        Fuzz.run(6_000, Set.of("same", "other"), fuzz -> {
            List<Part> parts = parts(fuzz);
            String sound = spell(fuzz, parts, "b");
            String damaged = new String(fuzz.mutate(sound, BODY_TOKENS).getBytes(ISO_8859_1), ISO_8859_1);

            if (!Arrays.equals(fingerprint("b", damaged), fingerprint("b", sound))) {
                return "other";
            }
            assertThat(partsIn(damaged)).map(ContentFuzzTest::byName).contains(byName(parts));
            return "same";
        });
    }

    /** Only the order of one name's parts counts. */
    private static List<Part> byName(List<Part> parts) {
        return parts.stream()
                .sorted(Comparator.comparing(part -> part.fields().get(0)))
                .toList();
    }

    /** The oracle. Like many servers, it takes a bare line feed for a line break. */
    private static Optional<List<Part>> partsIn(String body) {
        List<String> pieces = List.of(DELIMITER.split(body, -1));
        if (pieces.size() < 3
                || !pieces.get(0).matches("[\r\n]*")
                || !pieces.get(pieces.size() - 1).matches("--[\r\n]*")) {
            return Optional.empty();
        }
        List<Part> parts = new ArrayList<>();
        for (String piece : pieces.subList(1, pieces.size() - 1)) {
            String[] headAndContent = piece.split("\r?\n\r?\n", 2);
            List<String> fields = Arrays.stream(headAndContent[0].split("\r?\n(?![ \t])", -1))
                    .filter(line -> !line.isBlank())
                    .map(line -> line.split(":", 2))
                    .map(field -> field[0].strip().toLowerCase(Locale.ROOT)
                            + (field.length == 2 ? ":" + field[1].strip() : ""))
                    .sorted(Comparator.comparing(field -> field.split(":", 2)[0]))
                    .toList();
            parts.add(new Part(fields, headAndContent.length == 2 ? headAndContent[1] : ""));
        }
        return Optional.of(parts);
    }

    private static List<Part> parts(Fuzz fuzz) {
        List<Part> parts = new ArrayList<>();
        do {
            List<String> fields = new ArrayList<>();
            fields.add("content-disposition:form-data; name=\"" + fuzz.text("aé", 1) + "\"");
            if (fuzz.oneIn(2)) {
                fields.add(fuzz.oneOf(
                        "content-type:text/plain",
                        "content-type:message/rfc822",
                        "content-type:multipart/mixed; boundary=in",
                        "content-transfer-encoding:base64"));
            }
            parts.add(new Part(fields, fuzz.text("\r\n-x \0=", 5)));
        } while (fuzz.oneIn(2));
        return parts;
    }

    private static String spell(Fuzz fuzz, List<Part> parts, String boundary) {
        StringBuilder body = new StringBuilder(fuzz.oneOf("", "\r\n"));
        for (Part part : parts) {
            body.append("--").append(boundary).append("\r\n");
            for (String field : fuzz.shuffled(part.fields())) {
                String[] pair = field.split(":", 2);
                body.append(anyCase(fuzz, pair[0]) + ":" + fuzz.text(" \t", 2) + pair[1] + "\r\n");
            }
            body.append("\r\n").append(part.content()).append("\r\n");
        }
        return body + "--" + boundary + "--" + fuzz.oneOf("", "\r\n");
    }

    private static MediaType mediaType(Fuzz fuzz) {
        SortedMap<String, String> parameters = new TreeMap<>();
        fuzz.list(3, () -> fuzz.oneOf("a", "b", "boundary"))
                .forEach(name -> parameters.put(name, fuzz.text("xY7;=\"\\, ", 3)));
        return new MediaType(fuzz.oneOf("text/plain", "a/b+json", "multipart/mixed"), parameters);
    }

    private static String spell(Fuzz fuzz, MediaType type) {
        StringBuilder value = new StringBuilder(anyCase(fuzz, type.essence()));
        for (String name : fuzz.shuffled(List.copyOf(type.parameters().keySet()))) {
            String text = type.parameters().get(name);
            boolean bare = text.matches("\\w+") && fuzz.oneIn(2);
            value.append(fuzz.oneOf(";", "; ", " ;\t", ";;") + anyCase(fuzz, name) + "=");
            value.append(bare ? text : '"' + text.replaceAll(fuzz.oneOf("[\"\\\\]", "."), "\\\\$0") + '"');
        }
        return value.toString();
    }

    private static String anyCase(Fuzz fuzz, String text) {
        return fuzz.oneIn(2) ? text : text.toUpperCase(Locale.ROOT);
    }

    private static Set<Integer> lettersIn(String text) {
        return text.toLowerCase(Locale.ROOT)
                .chars()
                .filter(Character::isLetterOrDigit)
                .boxed()
                .collect(Collectors.toSet());
    }

    private static MediaType read(String value) {
        return MediaType.of(headers("Content-Type", value));
    }

    private static byte[] fingerprint(String boundary, String body) {
        Headers headers = headers("Content-Type", "multipart/form-data; boundary=\"" + boundary + "\"");
        return FINGERPRINT.of(new Request("POST", "/", null, headers), latin1(body), bytes -> true);
    }
}
