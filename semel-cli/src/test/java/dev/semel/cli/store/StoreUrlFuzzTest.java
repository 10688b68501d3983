package dev.semel.cli.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.cli.shell.Misuse;
import dev.semel.testing.Fuzz;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Nothing here connects. */
class StoreUrlFuzzTest {
    private static final Set<String> BOTH = Set.of("read", "refused");
    private static final String[] BEFORE_HOST = {
        "postgresql://ada:PASSWORD@db:5432/shop?sslmode=require",
        "mysql://ada:PASSWORD@db,[::1]:3306/shop",
        "jdbc:mariadb://ada:PASSWORD@db/shop?table-prefix=a_",
        "jdbc:h2:tcp://ada:PASSWORD@db/shop;MODE=MySQL",
        "jdbc:oracle:thin:ada/PASSWORD@db:1521/shop",
        "redis://PASSWORD@cache:6379/1",
        "rediss-cluster://ada:PASSWORD@one,two?timeout=1s"
    };
    private static final String[] AS_OPTION = {
        "postgresql://db/shop?user=ada&password=PASSWORD",
        "jdbc:mysql://db/shop?password=PASSWORD&user=ada",
        "jdbc:h2:./shop;PASSWORD=PASSWORD",
        "redis-sentinel://one,two?sentinel-password=PASSWORD#main"
    };

    @Test
    void noPartOfAPasswordIsShownWhateverPunctuationItHasUnencoded() {
        Fuzz.run(4_000, BOTH, fuzz -> {
            String password = "hunter" + fuzz.text(":/@?#&=%;,( ", 2) + "hunter" + fuzz.text("=", 2);
            String form = fuzz.oneOf(fuzz.oneIn(2) ? BEFORE_HOST : AS_OPTION);

            return parse(form.replaceFirst("PASSWORD(?!=)", password));
        });
    }

    @Test
    void aMistypedUrlIsReadOrRefusedWithoutItsPassword() {
        Fuzz.run(6_000, BOTH, fuzz -> {
            String url = fuzz.mutate(
                    fuzz.oneOf(fuzz.oneIn(2) ? BEFORE_HOST : AS_OPTION).replaceFirst("PASSWORD(?!=)", "hunter"),
                    ":",
                    "/",
                    "//",
                    "@",
                    "?",
                    "#",
                    "&",
                    "=",
                    ";",
                    "%",
                    ",",
                    "[",
                    "9");
            // With its marks gone, nothing tells a password from the name of a host or a database.
            boolean marked = !url.replaceAll("(ada:|ada/|redis://)hunter@|(?i)password=hunter", "")
                    .contains("hunter");

            return parse(marked ? url : url.replace("hunter", "anyone"));
        });
    }

    private static String parse(String url) {
        StoreUrl read;
        try {
            read = StoreUrl.parse(url);
        } catch (Misuse e) {
            assertThat(e).as(url).hasMessageNotContaining("hunter").hasNoCause();
            return "refused";
        }
        assertThat(read + " " + read.shellWord()).as(url).doesNotContain("hunter");
        return "read";
    }
}
