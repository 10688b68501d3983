package dev.semel.servlet.internal.form;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.http.internal.message.Body;
import dev.semel.servlet.internal.buffer.FormFields;
import dev.semel.testing.Fuzz;
import java.net.URLEncoder;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class FormsFuzzTest {
    private static final TokenSigner.Verdict FOREIGN = new TokenSigner.Foreign();

    private final TokenSigner tokens = new TokenSigner(
            List.of("a secret of thirty-two characters"),
            Duration.ofHours(1),
            Clock.fixed(Instant.parse("2026-01-01T00:00:00Z"), ZoneOffset.UTC));

    @Test
    void aTokenHasOneSpellingAndAnyOtherIsForeign() {
        Fuzz.run(4_000, Set.of("unchanged", "foreign"), fuzz -> {
            String token = tokens.issue("ada", "/pay");
            String damaged = fuzz.oneIn(2)
                    ? fuzz.mutate(token, "=", "+", "/", "-", "_", "A", "%41")
                    : Base64.getUrlEncoder()
                            .encodeToString(fuzz.mutate(Base64.getUrlDecoder().decode(token)));

            return judge(tokens.check(damaged, "ada", "/pay"), damaged.equals(token));
        });
    }

    @Test
    void aTokenFitsNoOtherUserOrFormHoweverTheirTextIsSplit() {
        Fuzz.run(3_000, Set.of("unchanged", "foreign"), fuzz -> {
            String user = fuzz.text("a/\0?\ud800", 3);
            String form = fuzz.text("a/\0?\ud800", 3);
            String both = fuzz.oneIn(2) ? user + form : fuzz.mutate(user + form, "\0", "?", "\ud801");
            int cut = fuzz.below(both.length() + 1);

            TokenSigner.Verdict verdict =
                    tokens.check(tokens.issue(user, form), both.substring(0, cut), both.substring(cut));

            return judge(verdict, both.equals(user + form) && cut == user.length());
        });
    }

    @Test
    void aPageIdIsFoundInAnyQueryAndLeavesItAsItWas() {
        Fuzz.run(3_000, fuzz -> {
            String query = fuzz.mutate("a=1&b=%26", "&", "=", "?", "_semel_page", "&_semel_page=", "x_semel_page=");
            long expiry = 1_800_000_000L + fuzz.below(Integer.MAX_VALUE) * 100L;
            PageId id = PageId.create(expiry, "ada");

            assertThat(PageId.in(id.addTo(query))).contains(id);
            assertThat(PageId.removeFrom(id.addTo(query))).isEqualTo(query.isEmpty() ? null : query);
            assertThat(id.expiry()).isEqualTo(expiry);
            assertThat(id.wasMadeFor("ada")).isTrue();
        });
    }

    @Test
    void fieldsAreReadAsTheUrlStandardSaysAndSurviveBeingEncoded() {
        Fuzz.run(3_000, fuzz -> {
            byte[] form = fuzz.mutate("a=1&b=%c3%A9+x&&c&=d=e", "&", "=", "%", "+", "%2", "%25", "%-1", "%26")
                    .getBytes(ISO_8859_1);

            FormFields read = FormFields.parse(Body.of(form));

            assertThat(read.fields()).isEqualTo(fieldsIn(new String(form, ISO_8859_1)));
            assertThat(FormFields.parse(Body.of(read.encode()))).isEqualTo(read);
        });
    }

    @Test
    void anEscapeIsReadAlikeWhereverTheReadersBufferEnds() {
        Fuzz.run(3_000, fuzz -> {
            String form = fuzz.oneOf("", "a=")
                    + "b".repeat(fuzz.oneOf(4_080, 8_170) + fuzz.below(24))
                    + fuzz.text("%%%4f&=+\u00ff", 16);

            assertThat(FormFields.parse(Body.of(form.getBytes(ISO_8859_1))).fields())
                    .isEqualTo(fieldsIn(form));
        });
    }

    @Test
    void fieldsAreEncodedAsTheJdkEncodesThem() {
        Fuzz.run(1_000, fuzz -> {
            String name = fuzz.text("a~*\u5f35\ud83d\ude00", 3);
            String value = new String(fuzz.bytes(fuzz.oneOf(3, 3_000)), ISO_8859_1);
            String field = URLEncoder.encode(name, ISO_8859_1) + "=" + URLEncoder.encode(value, ISO_8859_1);

            assertThat(new FormFields(List.of(Map.entry(name, value), Map.entry(name, value))).encode())
                    .asString(ISO_8859_1)
                    .isEqualTo(field + "&" + field);
        });
    }

    private static String judge(TokenSigner.Verdict verdict, boolean unchanged) {
        if (unchanged) {
            assertThat(verdict).isInstanceOf(TokenSigner.Valid.class);
            return "unchanged";
        }
        assertThat(verdict).isEqualTo(FOREIGN);
        return "foreign";
    }

    private static List<Map.Entry<String, String>> fieldsIn(String form) {
        List<Map.Entry<String, String>> fields = new ArrayList<>();
        for (String field : form.replace('+', ' ').split("&", -1)) {
            int equals = (field + "=").indexOf('=');
            if (!field.isEmpty()) {
                String value = field.substring(Math.min(equals + 1, field.length()));
                fields.add(Map.entry(unescape(field.substring(0, equals)), unescape(value)));
            }
        }
        return fields;
    }

    private static String unescape(String text) {
        StringBuilder bytes = new StringBuilder();
        for (int i = 0; i < text.length(); ) {
            boolean escape = text.charAt(i) == '%'
                    && i + 2 < text.length()
                    && HexFormat.isHexDigit(text.charAt(i + 1))
                    && HexFormat.isHexDigit(text.charAt(i + 2));
            bytes.append(escape ? (char) HexFormat.fromHexDigits(text, i + 1, i + 3) : text.charAt(i));
            i += escape ? 3 : 1;
        }
        return bytes.toString();
    }
}
