package dev.semel.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.cli.shell.UsageException;
import dev.semel.testing.Fuzz;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Nothing here connects. */
class StoreUrlFuzzTest {
    private static final Set<String> BOTH = Set.of("read", "refused");
    private static final String AWKWARD = "a1:/@?#&=%+;,[ é😀";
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
    void everyPartOfAServersUrlArrivesAsItWas() {
        Fuzz.run(4_000, fuzz -> {
            String driver = fuzz.oneOf("postgresql", "mysql", "mariadb");
            String hosts = host(fuzz) + String.join("", fuzz.list(2, () -> "," + host(fuzz)));
            String database = "d" + fuzz.text(AWKWARD, 4);
            String user = "u" + fuzz.text(AWKWARD, 4);
            String password = "p" + fuzz.text(AWKWARD, 8);
            String option = fuzz.text(AWKWARD, 4);
            String prefix = fuzz.text("ab", 3) + "_";
            String address =
                    hosts + "/" + encoded(database) + "?socketFactory=" + encoded(option) + "&table-prefix=" + prefix;
            String written = fuzz.oneIn(2)
                    ? encoded(password)
                    : password.replace("%", "%25").replace("@", "%40");
            String url = fuzz.oneIn(3)
                    ? driver + "://" + address + "&password=" + encoded(password) + "&user=" + encoded(user)
                    : fuzz.oneOf("", "jdbc:") + driver + "://" + encoded(user) + ":" + written + "@" + address;

            SqlDatabase read = (SqlDatabase) StoreUrl.parse(url).location();

            // MariaDB's driver does not decode the name.
            String name = driver.equals("mariadb") ? database : encoded(database);
            assertThat(read.jdbcUrl()).as(url).isEqualTo("jdbc:" + driver + "://" + hosts + "/" + name);
            assertThat(read.given())
                    .as(url)
                    .isEqualTo(Map.of("user", user, "password", password, "socketFactory", option));
            assertThat(read.own().tablePrefix()).as(url).isEqualTo(prefix);
        });
    }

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

    private static String host(Fuzz fuzz) {
        return fuzz.oneOf("db" + fuzz.text("a1.-_", 4), "10.0.0.7", "[::1]")
                + fuzz.oneOf("", ":" + (1 + fuzz.below(65_535)));
    }

    private static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    private static String parse(String url) {
        StoreUrl read;
        try {
            read = StoreUrl.parse(url);
        } catch (UsageException e) {
            assertThat(e).as(url).hasMessageNotContaining("hunter").hasNoCause();
            return "refused";
        }
        assertThat(read + " " + read.shellWord()).as(url).doesNotContain("hunter");
        return "read";
    }
}
