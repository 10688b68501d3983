package dev.semel.http.internal.setting;

import static dev.semel.http.internal.Samples.text;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The filter's syntax. The gateway's is in its own {@code RequestPathsTest}. */
class PathPatternTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /pay          | /pay /pay/                    | /Pay /pay// //pay /pay/7 /payment
            /pay/         | /pay /pay/                    | /pay/7
            /orders/*/pay | /orders/7/pay /orders//pay    | /orders/pay /orders/7/8/pay
            /v*/*.do      | /v1/a.do /v/.do /v2/a.do.do/  | /1v/a.do /v1/a.dot /v1/aXdo /v1/a/b.do
            /a*a*a        | /aaa /abaca                   | /a /aa /aab
            /api/**       | /api /api/ /api/a/b /api//    | /apiary /API/a /
            /**           | / /a /a/b/                    | *
            """)
    void aPatternMatchesItsPathsAndNoOthers(String text, String matching, String others) {
        PathPattern pattern = PathPattern.forFilter(text);
        assertThat(matching.split(" ")).allMatch(pattern::matches);
        assertThat(others.split(" ")).noneMatch(pattern::matches);
    }

    @Test
    void randomPatternsMatchWhatTheirRegularExpressionsMatch() {
        long seed = new Random().nextLong();
        Random random = new Random(seed);
        for (int round = 0; round < 20_000; round++) {
            String fixed = ("/" + text(random, "ab/*", 5)).replaceAll("\\*+", "*");
            boolean open = random.nextBoolean();
            String pattern = open ? fixed + "/**" : fixed;
            String regex = fixed.replaceFirst("/$", "").replace("*", "[^/]*") + (open ? "(/.*)?" : "/?");
            String path = (random.nextInt(10) == 0 ? "" : "/") + text(random, "aab/*", 6);
            assertThat(PathPattern.forFilter(pattern).matches(path))
                    .as("%s and %s, seed %d", pattern, path, seed)
                    .isEqualTo(path.matches(regex));
        }
    }
}
