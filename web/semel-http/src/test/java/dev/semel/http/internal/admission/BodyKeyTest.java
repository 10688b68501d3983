package dev.semel.http.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.http.internal.Samples;
import dev.semel.http.internal.message.ProblemException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BodyKeyTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /id       | {"data":{"id":"inner"},"id":"evt_1"} | evt_1
            /id       | {"\\u0069d":"\\u0061"}               | a
            /id       | {"id":9007199254740993}              | 9007199254740993
            /a/0/id   | {"a":[{"id":1,"tags":[1,2]}]}        | 1
            /a/1/id   | {"a":[{"id":1},{"id":2}]}            | key-invalid
            /0/id     | [{"id":1},{"id":2}]                  | key-invalid
            /0/id     | [{},{"id":2}]                        | key-invalid
            /0/id     | [{"id":1,"n":NaN},{"id":2}]          | key-invalid
            /id       | {"id":1} {"id":2}                    | key-invalid
            /id       | [{"id":1},{"id":2}]                  | none
            /a~1b/~01 | {"a/b":{"~1":"x"}}                   | x
            /id       | {"id":"a","id":"a"}                  | a
            /id       | {"id":"a","amount":NaN}              | a
            /id       | {"id":null}                          | none
            /id       | {"ID":"a"}                           | none
            /a/id     | {"a":"text"}                         | none
            /id       | ''                                   | none
            /id       | {"id":"a","id":"b"}                  | key-invalid
            /id       | {"id":""}                            | key-invalid
            /id       | {"id":1.0}                           | key-invalid
            /id       | {"id":true}                          | key-invalid
            /id       | {"id":{}}                            | key-invalid
            /id       | {"amount":NaN,"id":"a"}              | key-invalid
            """)
    void aKeyIsAStringOrAWholeNumber(String pointer, String body, String expected) {
        assertThat(read(pointer, "application/json", body)).isEqualTo(expected);
    }

    @Test
    void anyMediaTypeMayHoldJson() {
        assertThat(read("/id", "text/plain", "\ufeff{\"id\":\"a\"}")).isEqualTo("a");
        assertThat(read("/id", "text/plain", "id=a")).isEqualTo("none");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "id", "$.id", "/a~2", "/a~"})
    void aMalformedPointerIsRefused(String pointer) {
        assertThatIllegalArgumentException().isThrownBy(() -> new BodyKey(pointer));
    }

    private static String read(String pointer, String type, String body) {
        try {
            return new BodyKey(pointer)
                    .read(Samples.headers("Content-Type", type), Samples.utf8(body))
                    .orElse("none");
        } catch (ProblemException refusal) {
            return refusal.problem().code();
        }
    }
}
