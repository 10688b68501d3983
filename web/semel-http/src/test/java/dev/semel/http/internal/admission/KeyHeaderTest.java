package dev.semel.http.internal.admission;

import static dev.semel.http.internal.Samples.headers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.http.internal.control.ControlRequest;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyHeaderTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            abc                                    | abc
            '  abc  '                              | abc
            a"b\\c;v=1,$1                          | a"b\\c;v=1,$1
            "abc"                                  | abc
            " a b "                                | ' a b '
            "a\\"b\\\\c$1"                         | a"b\\c$1
            "abc";a;b=?1; c=-1.5;d="x;\\"";e=t/k:1 | abc
            "abc";a=:YQ==:;b=@17;c=%"%c3%a9";*d=42 | abc
            """)
    void readsBareAndQuotedKeys(String value, String key) {
        assertThat(read(value)).isEqualTo(key);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " ",
                "\"\"",
                "\"  \"",
                "a b",
                "a\tb",
                "é",
                "\"é\"",
                "a\u007f",
                "\"a",
                "\"a\\\"",
                "\"a\\n\"",
                "\"a\"b",
                "\"a\" ;v",
                "\"a\";",
                "\"a\";V=1",
                "\"a\";v=",
                "\"a\";v=1.2345",
                "\"a\";v=\"x",
                "\"a\",\"b\""
            })
    void refusesAnythingElse(String value) {
        assertThatThrownBy(() -> read(value))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        refusal -> assertThat(refusal.problem()).isEqualTo(Problem.KEY_INVALID));
    }

    @Test
    void theLimitAppliesToTheKeyAndNotToItsEscapes() {
        assertThat(read("\"" + "\\\\".repeat(255) + "\"")).hasSize(255);
        assertThatThrownBy(() -> read("\"" + "k".repeat(256) + "\"")).hasMessageContaining("longer than 255");
        assertThatThrownBy(() -> read("\"k\"" + ";a".repeat(10_000))).isInstanceOf(ProblemException.class);
    }

    @Test
    void theStatusRouteRefusesAKeyThatNoRequestCouldHave() {
        for (String encoded : new String[] {"", "%", "%zz", "%-1", "%0a", "%C3%A9", "%20", "k".repeat(256)}) {
            Request query = new Request("GET", "/_semel/keys/" + encoded, null, Headers.NONE);
            assertThatThrownBy(() -> ControlRequest.parse(query), encoded.replace("%", "%%"))
                    .isInstanceOf(ProblemException.class);
        }
    }

    private static String read(String value) {
        return KeyHeader.read(headers("idempotency-key", value), "Idempotency-Key")
                .orElseThrow();
    }
}
