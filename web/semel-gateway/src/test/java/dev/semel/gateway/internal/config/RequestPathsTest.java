package dev.semel.gateway.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.http.internal.setting.PathPattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The gateway's syntax for paths. The filter's is in {@code PathPatternTest}. */
class RequestPathsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /Pay/         | /pay /PAY/ //pay /./p%61y;v=1 | /pay/7 /payment /
            /orders/*/pay | /orders/7/pay /orders/*/pay   | /orders/pay /orders//pay /orders/7/8/pay
            /pay/*        | /pay/7 /pay/7/                | /pay /pay/ /pay/7/8
            /api/**       | /api /api/ /API/a/b           | /apiary /
            """)
    void aPatternMatchesEverySpellingOfItsPathsAndNoOthers(String text, String matching, String others) {
        PathPattern pattern = RequestPaths.pattern(text);
        assertThat(matching.split(" ")).allMatch(path -> pattern.matches(RequestPaths.segments(path)));
        assertThat(others.split(" ")).noneMatch(path -> pattern.matches(RequestPaths.segments(path)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/v*", "/*.do", "/a%2Ab", "/**/pay"})
    void aStarMustBeAWholeSegment(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RequestPaths.pattern(text))
                .withMessageContaining("whole segment");
    }
}
