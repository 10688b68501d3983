package dev.semel.servlet.internal.form;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.http.internal.message.Body;
import dev.semel.servlet.FormSettings;
import dev.semel.servlet.internal.buffer.FormFields;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TokenSignerTest {
    private static final String ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    private static final String SECRET = "a secret of thirty-two characters";
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");
    private static final Duration HOUR = Duration.ofHours(1);
    private static final TokenSigner.Verdict FOREIGN = new TokenSigner.Foreign();

    private final Random random = new Random(20260101);
    private final TokenSigner tokens = tokens(NOW, HOUR, SECRET);

    /** Made by another HMAC implementation from the format's description. */
    @Test
    void aTokenOfTheFirstFormatIsReadForEver() {
        assertThat(tokens.check(
                        "AQAAAABpVccQAAECAwQFBgcICQoLDA0OvKAXefa-ig_aOdwM_-SMLQs052ns6avB", "user 張", "/checkout"))
                .isEqualTo(new TokenSigner.Valid("form-000000006955c710000102030405060708090a0b0c0d0e"));
    }

    @Test
    void aWellSignedTokenOfANewerFormatIsRefused() {
        assertThat(tokens.check(
                        "AgAAAABpVccQAAECAwQFBgcICQoLDA0OjIBN6l3iUyGYVzXg_FBFtc5lKJjzstQD", "user 張", "/checkout"))
                .isEqualTo(FOREIGN);
    }

    @Test
    void everyTokenHasAKeyOfItsOwnAndFitsOnlyItsUserAndForm() {
        Set<TokenSigner.Verdict> keys = new HashSet<>();
        for (int i = 0; i < 1000; i++) {
            String user = "a" + text(20);
            String form = "/" + text(20);
            String token = tokens.issue(user, form);
            assertThat(tokens.check(token, user, form))
                    .isInstanceOf(TokenSigner.Valid.class)
                    .matches(keys::add);
            assertThat(tokens.check(token, user + "/", form.substring(1))).isEqualTo(FOREIGN);
            assertThat(tokens.check(token, "b" + user.substring(1), form)).isEqualTo(FOREIGN);
            assertThat(tokens.check(token, user, form + "\ud800")).isEqualTo(FOREIGN);
        }
    }

    @Test
    void noChangeToOneCharacterGoesUnnoticed() {
        String token = tokens.issue("user", "/form");
        for (int at = 0; at < token.length(); at++) {
            for (char other : ALPHABET.replace(token.substring(at, at + 1), "").toCharArray()) {
                String changed = token.substring(0, at) + other + token.substring(at + 1);
                assertThat(tokens.check(changed, "user", "/form")).as(changed).isEqualTo(FOREIGN);
            }
        }
    }

    @Test
    void anyOtherTextIsRefusedWithoutAnException() {
        String token = tokens.issue("user", "/form");
        for (int i = 0; i < 5000; i++) {
            int cut = random.nextInt(token.length());
            String junk = i % 2 == 0 ? text(100) : token.substring(0, cut) + "=" + text(3) + token.substring(cut + 1);
            assertThat(tokens.check(junk, "user", "/form")).as(junk).isEqualTo(FOREIGN);
        }
        assertThat(List.of(token + "A", token + "\n", token.substring(1), "A".repeat(1_000_000)))
                .map(junk -> tokens.check(junk, "user", "/form"))
                .containsOnly(FOREIGN);
    }

    @Test
    void aTokenLastsExactlyItsLifetime() {
        String token = tokens.issue("user", "/form");
        assertThat(tokens(NOW.plus(HOUR), HOUR, SECRET).check(token, "user", "/form"))
                .isInstanceOf(TokenSigner.Valid.class);
        assertThat(tokens(NOW.plus(HOUR).plusSeconds(1), HOUR, SECRET).check(token, "user", "/form"))
                .isInstanceOf(TokenSigner.Expired.class);
    }

    @Test
    void aTokenThatWouldOutlastItsRecordIsRefused() {
        String token = tokens(NOW, Duration.ofDays(30), SECRET).issue("user", "/form");
        assertThat(tokens.check(token, "user", "/form")).isInstanceOf(TokenSigner.Expired.class);
    }

    @Test
    void theFirstSecretSignsAndEveryOneIsAccepted() {
        TokenSigner rotating = tokens(NOW, HOUR, "new", SECRET);
        assertThat(rotating.check(tokens.issue("user", "/form"), "user", "/form"))
                .isInstanceOf(TokenSigner.Valid.class);
        assertThat(tokens.check(rotating.issue("user", "/form"), "user", "/form"))
                .isEqualTo(FOREIGN);
    }

    @Test
    void aShortSecretIsRefusedWithoutBeingShown() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> FormSettings.defaults().secrets(List.of("hunter2")))
                .withMessageContaining("openssl rand")
                .withMessageNotContaining("hunter2");
    }

    @Test
    void formFieldsSurviveBeingEncodedAndParsed() throws IOException {
        for (int i = 0; i < 1000; i++) {
            byte[] bytes = new byte[random.nextInt(40)];
            for (int at = 0; at < bytes.length; at++) {
                bytes[at] = random.nextBoolean() ? (byte) "&=%+2a".charAt(random.nextInt(6)) : (byte) random.nextInt();
            }
            FormFields parsed = FormFields.parse(Body.of(bytes));
            assertThat(FormFields.parse(Body.of(parsed.encode()))).isEqualTo(parsed);
        }
    }

    private String text(int longest) {
        return random.ints(random.nextInt(longest + 1), 0, random.nextBoolean() ? 0x80 : 0x10000)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    private static TokenSigner tokens(Instant now, Duration lifetime, String... secrets) {
        return new TokenSigner(List.of(secrets), lifetime, Clock.fixed(now, ZoneOffset.UTC));
    }
}
