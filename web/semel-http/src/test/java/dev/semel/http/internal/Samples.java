package dev.semel.http.internal;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.fingerprint.Fingerprint;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Random;

/** Short ways to make the values that the rules read. */
public final class Samples {
    private Samples() {}

    /** Names and values in turn. */
    public static Headers headers(String... namesAndValues) {
        Headers headers = Headers.NONE;
        for (int i = 0; i < namesAndValues.length; i += 2) {
            headers = headers.with(namesAndValues[i], namesAndValues[i + 1]);
        }
        return headers;
    }

    /** The request's fingerprint in hexadecimal. */
    public static String fingerprint(HttpRules rules, Request request, Body body) {
        return HexFormat.of().formatHex(new Fingerprint(rules).of(request, body, bytes -> true));
    }

    public static Body utf8(String text) {
        return Body.of(text.getBytes(StandardCharsets.UTF_8));
    }

    /** One byte for each character. */
    public static Body latin1(String text) {
        return Body.of(text.getBytes(StandardCharsets.ISO_8859_1));
    }

    public static String text(Random random, String alphabet, int longest) {
        StringBuilder text = new StringBuilder();
        for (int left = random.nextInt(longest + 1); left > 0; left--) {
            text.append(alphabet.charAt(random.nextInt(alphabet.length())));
        }
        return text.toString();
    }
}
