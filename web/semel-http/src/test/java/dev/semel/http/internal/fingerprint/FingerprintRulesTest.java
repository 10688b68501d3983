package dev.semel.http.internal.fingerprint;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.Samples;
import dev.semel.http.internal.message.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FingerprintRulesTest {
    private final HttpRules.Builder rules = HttpRules.builder();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /at      | {"at":1,"n":1}          | {"n":1,"at":{"a":[2]}} | true
            /at      | {"at":1,"n":1}          | {"n":1}                | true
            /at      | {"at":1,"n":1}          | {"at":1,"n":2}         | false
            /at      | {"a":{"at":1}}          | {"a":{"at":2}}         | false
            /a/at    | {"a":1}                 | {"a":2}                | false
            /a/*/at  | {"a":[{"at":1},{}]}     | {"a":[{},{"at":2}]}    | true
            /a/*/at  | {"a":[{"at":1}]}        | {"a":[{"at":1},{}]}    | false
            /a/0     | {"a":[1,2]}             | {"a":[3,2]}            | true
            /a/0     | {"a":[1,2]}             | {"a":[1,3]}            | false
            """)
    void onlyIgnoredMembersMayChange(String pointer, String first, String retry, boolean same) {
        rules.ignoredMembers(pointer);
        assertThat(of("", first).equals(of("", retry))).isEqualTo(same);
    }

    @Test
    void aNamedHeaderCountsAndNamingOneThatIsAbsentChangesNothing() {
        String before = of("", "{}");
        rules.fingerprintHeaders("API-Version", "Host");

        assertThat(of("", "{}")).isEqualTo(before);
        assertThat(of("", "{}", "api-version", "1"))
                .isEqualTo(of("", "{}", "API-VERSION", "1", "Other", "2"))
                .isNotIn(before, of("", "{}", "API-Version", "2"), of("", "{}", "Host", "1"));
    }

    @Test
    void theQueryAndTheBodyCanEachBeLeftOut() {
        rules.compareBody(false);
        assertThat(of("a", "1")).isEqualTo(of("a", "2")).isNotEqualTo(of("b", "1"));
        rules.compareBody(true).compareQuery(false);
        assertThat(of("a", "1")).isEqualTo(of("b", "1")).isNotEqualTo(of("a", "2"));
    }

    @Test
    void copiedRulesKeepEverySetting() {
        HttpRules changed = rules.keyHeader("K")
                .requireKey(true)
                .callerHeader("C")
                .credentialHeaders("A")
                .credentialCookies("sid")
                .fallbackCredentialHeaders("B")
                .fingerprintHeaders("F")
                .ignoredMembers("/i")
                .compareQuery(false)
                .compareBody(false)
                .storeBody(false)
                .declinedStatuses(400)
                .doubtfulStatuses(500)
                .declineWithRetryAfter(false)
                .maxRequestBytes(1)
                .maxResponseBytes(2)
                .build();
        assertThat(changed.toBuilder().build()).usingRecursiveComparison().isEqualTo(changed);
    }

    private String of(String query, String body, String... headers) {
        Request request =
                new Request("POST", "/", query, Samples.headers(headers).with("Content-Type", "application/json"));
        return Samples.fingerprint(rules.build(), request, Samples.utf8(body));
    }
}
