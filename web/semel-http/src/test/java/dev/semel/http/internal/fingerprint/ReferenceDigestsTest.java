package dev.semel.http.internal.fingerprint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.http.internal.message.Body;
import dev.semel.internal.Sha256;
import dev.semel.testing.Fuzz;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Compares the digests of bodies with slow and plain encodings of the same forms, which stored records depend on. */
class ReferenceDigestsTest {
    private static final String LETTERS = "azA \u00e9\u5f35\uffff\ud83d\ude00";

    @Test
    void digestsJsonAsThePlainEncodingDoes() {
        Fuzz.run(1_500, fuzz -> {
            Plain expected = new Plain();
            String json = json(fuzz, fuzz.below(4), expected);

            assertThat(JsonDigest.of(Body.of(json.getBytes(UTF_8)), IgnoredMembers.NOTHING))
                    .hasValue(expected.digest());
        });
    }

    @Test
    void digestsAFormAsThePlainEncodingDoes() {
        Fuzz.run(500, fuzz -> {
            StringJoiner form = new StringJoiner("&");
            List<Map.Entry<String, byte[]>> fields = new ArrayList<>();
            for (String name : fuzz.list(6, () -> "n" + fuzz.text("ab=", 2))) {
                String value =
                        (fuzz.text("a&+%= \u00ff", 3) + "b".repeat(fuzz.oneOf(0, 300, 4_090))).repeat(fuzz.below(4));
                form.add(URLEncoder.encode(name, ISO_8859_1) + "="
                        + URLEncoder.encode(value, ISO_8859_1)
                                .replace("%3D", "=")
                                .replace("%FF", "\u00ff"));
                Plain field = new Plain().text(name);
                field.out.writeChars(value);
                fields.add(Map.entry(name, field.digest()));
            }
            fields.sort(Map.Entry.comparingByKey());
            Plain expected = new Plain().number(fields.size());
            for (Map.Entry<String, byte[]> field : fields) {
                expected.bytes(field.getValue());
            }

            assertThat(FormDigest.ofBody(Body.of(form.toString().getBytes(ISO_8859_1))))
                    .hasValue(expected.digest());
        });
    }

    @Test
    void findsTextAfterADelimiterWhereverItIs() {
        Pattern followed = Pattern.compile("(?:\\A|\n)--b(?!(?:--)?\r?(?:\n|\\z))");
        Fuzz.run(2_000, Set.of("true", "false"), fuzz -> {
            String body = "x".repeat(fuzz.oneOf(0, 4_085 + fuzz.below(12)))
                    + String.join("", fuzz.list(8, () -> fuzz.oneOf("\n--b", "--b", "--", "-", "\r", "\n", "x")));
            boolean alone = DelimiterLines.standAlone("b", Body.of(body.getBytes(ISO_8859_1)));

            assertThat(alone).isEqualTo(!followed.matcher(body).find());
            return String.valueOf(alone);
        });
    }

    /** Returns the text of a value, and adds that value to the plain encoding. */
    private static String json(Fuzz fuzz, int depth, Plain expected) throws IOException {
        switch (fuzz.below(depth == 0 ? 2 : 5)) {
            case 0 -> {
                String word = fuzz.oneOf("true", "false", "null", "-0", "1.50", "2E+7", "" + fuzz.number(64));
                expected.number('=').text(word);
                return word;
            }
            case 1 -> {
                String text = (fuzz.text(LETTERS, 5) + fuzz.oneOf("", "\n")).repeat(fuzz.oneOf(1, 1, 1, 90, 3_000));
                expected.number('"').text(text);
                return '"' + text.replace("\n", "\\n") + '"';
            }
            case 2 -> {
                StringJoiner array = new StringJoiner(",", "[", "]");
                expected.number('[');
                for (int left = fuzz.below(6); left > 0; left--) {
                    array.add(json(fuzz, depth - 1, expected));
                }
                expected.number(']');
                return array.toString();
            }
            default -> {
                return object(fuzz, depth, expected);
            }
        }
    }

    private static String object(Fuzz fuzz, int depth, Plain expected) throws IOException {
        StringJoiner object = new StringJoiner(", ", "{", "}");
        Map<String, byte[]> members = new TreeMap<>();
        for (String name : new HashSet<>(fuzz.list(depth == 1 ? 40 : 3, () -> fuzz.text(LETTERS, 6)))) {
            Plain value = new Plain();
            object.add('"' + name + "\":" + json(fuzz, depth - 1, value));
            members.put(name, value.digest());
        }
        expected.number('{').number(members.size());
        for (Map.Entry<String, byte[]> member : members.entrySet()) {
            expected.text(member.getKey()).bytes(member.getValue());
        }
        return object.toString();
    }

    private static final class Plain {
        private final ByteArrayOutputStream written = new ByteArrayOutputStream();
        final DataOutputStream out = new DataOutputStream(written);

        Plain number(int number) throws IOException {
            out.writeInt(number);
            return this;
        }

        Plain text(String text) throws IOException {
            number(text.length()).out.writeChars(text);
            return this;
        }

        void bytes(byte[] bytes) throws IOException {
            number(bytes.length).out.write(bytes);
        }

        byte[] digest() {
            return Sha256.of(written.toByteArray());
        }
    }
}
