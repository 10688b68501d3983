package dev.semel.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.cli.shell.UsageException;
import java.net.URLEncoder;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlUrlTest {
    private static final int[] AWKWARD = "ab1@:/?#&=+%[], \n${}é😀".codePoints().toArray();

    private static String awkward(Random random) {
        return random.ints(1 + random.nextInt(12), 0, AWKWARD.length)
                .mapToObj(i -> Character.toString(AWKWARD[i]))
                .collect(Collectors.joining());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            //u:p@db.internal:5432/shop           | db.internal:5432/shop | u       | p
            //u:p@[::1]:5432/shop                 | [::1]:5432/shop       | u       | p
            //u:p@a:1,b_2:2/shop                  | a:1,b_2:2/shop        | u       | p
            //u@h/shop                            | h/shop                | u       |
            //h/shop                              | h/shop                |         |
            //me@corp:a+b@h/shop                  | h/shop                | me@corp | a+b
            //u:a@b:c/d?e#f@h/shop                | h/shop                | u       | a@b:c/d?e#f
            //u:a%40b%25@h/my%20shop              | h/my%20shop           | u       | a@b%
            //h:1/shop?user=me@corp&password=a%26 | h:1/shop              | me@corp | a&
            //u:p@h/shop?ApplicationName=a@b      | h/shop                | u       | p
            """)
    void credentialsReachTheDriverOutsideItsUrl(String url, String address, String user, String password) {
        SqlDatabase server = SqlUrl.plain(SqlDriver.POSTGRESQL, url);

        assertThat(server.jdbcUrl()).isEqualTo("jdbc:postgresql://" + address);
        assertThat(server.properties().get("user")).isEqualTo(user);
        assertThat(server.properties().get("password")).isEqualTo(password);
    }

    @Test
    void anyEncodedPasswordArrivesAsItWas() {
        Random random = new Random(1);
        for (int i = 0; i < 2_000; i++) {
            String password = awkward(random);
            String encoded = URLEncoder.encode(password, UTF_8).replace("+", "%20");

            SqlDatabase server = SqlUrl.plain(SqlDriver.MYSQL, "//u:" + encoded + "@h/db?tcpNoDelay=true");

            assertThat(server.properties()).containsEntry("password", password);
            assertThat(server).hasToString("mysql://h/db");
        }
    }

    @Test
    void anyTextIsReadOrRefusedAsAUsageError() {
        Random random = new Random(2);
        int refused = 0;
        for (int i = 0; i < 5_000; i++) {
            String scheme = new String[] {"postgresql://", "jdbc:mysql://", "jdbc:h2:", "sqlite:"}[i % 4];
            try {
                assertThat(StoreUrl.parse(scheme + awkward(random) + awkward(random))
                                .toString())
                        .isNotEmpty();
            } catch (UsageException e) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 4_999);
    }

    @Test
    void theUsersOptionsWinOverSemels() {
        assertThat(SqlUrl.plain(SqlDriver.MYSQL, "//h/db?socketTimeout=1&ssl-mode=REQUIRED")
                        .properties())
                .containsEntry("socketTimeout", "1")
                .containsEntry("sslMode", "REQUIRED")
                .containsEntry("allowMultiQueries", "true")
                .containsEntry("useLocalSessionState", "true");
        assertThat(SqlUrl.jdbc("mariadb", "//h/db?allowMultiQueries=false").properties())
                .containsEntry("allowMultiQueries", "false")
                .containsKey("connectTimeout");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mysql://h/db?table-prefix=x_&allow-loss=true&assume-durable=true         | jdbc:mysql://h/db
            jdbc:mysql://h/db?allow-loss=true&table-prefix=x_&assume-durable=TRUE    | jdbc:mysql://h/db
            jdbc:h2:./db?allow-loss=true&table-prefix=x_&assume-durable=true         | jdbc:h2:./db
            jdbc:h2:./db;allow-loss=true;MODE=$1;table-prefix=x_;assume-durable=true | jdbc:h2:./db;MODE=$1
            """)
    void semelsOwnOptionsAreKeptFromTheDriver(String url, String forDriver) {
        SqlDatabase server = (SqlDatabase) StoreUrl.parse(url).location();

        assertThat(server.own()).isEqualTo(new SemelOptions("x_", true, true));
        assertThat(server.jdbcUrl()).isEqualTo(forDriver);
        assertThat(server.given()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mysql://h/db?sslmode=verify-full                            | sslMode          | VERIFY_IDENTITY
            jdbc:mysql://h/db?ssl-mode=VERIFY_CA                        | sslMode          | VERIFY_CA
            mysql://h/db?sslaccept=strict&sslmode=require               | sslMode          | VERIFY_IDENTITY
            mysql://h/db?useSSL=true                                    | sslMode          | REQUIRED
            mysql://h/db?useSSL=false&verifyServerCertificate=false     | sslMode          | DISABLED
            mysql://h/db?sslMode=PREFERRED&requireSSL=true              | sslMode          | REQUIRED
            mysql://h/db?connect_timeout=5                              | connectTimeout   | 5000
            mysql://h/db?serverTimezone=UTC&useUnicode=true             | connectionTimeZone | UTC
            mariadb://h/db?ssl=true                                     | sslMode          | verify-full
            mariadb://h/db?useSsl=true&trustServerCertificate=true      | sslMode          | trust
            mariadb://h/db?ssl-ca=ca.pem                                | sslMode          | verify-ca
            jdbc:mariadb://h/db?password=a%26+b                         | password         | a%26+b
            jdbc:postgresql://h/db?password=a%26+b                      | password         | a& b
            postgres://h/db?sslmode=require&sslrootcert=ca.pem          | sslmode          | verify-ca
            postgres://h/db?sslrootcert=system                          | sslmode          | verify-full
            postgres://h/db?channel_binding=require                     | channelBinding   | require
            postgres://h/db?application_name=shop                       | ApplicationName  | shop
            postgres://h/db?connect_timeout=5                           | connectTimeout   | 5
            postgres://h/db?target_session_attrs=read-write             | targetServerType | primary
            """)
    void anOptionReachesTheDriverInTheDriversOwnSpelling(String url, String property, String value) {
        assertThat(((SqlDatabase) StoreUrl.parse(url).location()).properties()).containsEntry(property, value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres://u:p@h         | Name the database
            mysql://h:0/db           | 1 to 65535
            mysql://u:100%@h/db      | %25
            mariadb://h/db?flag      | NAME=VALUE
            mysql://h/db&password=p  | NAME=VALUE
            mysql://h/db?sslmod=require                   | The option sslmod is unknown to Semel
            jdbc:mariadb://h/db?sslmod=require            | The option sslmod is unknown to Semel
            jdbc:mysql://h/db;sslMode=REQUIRED            | ?NAME=VALUE
            jdbc:mysql://(host=h,sslmode=REQUIRED)/db     | after the ?
            mysql://h/db?pgbouncer=true                   | The option pgbouncer
            postgres://h/db?connection_limit=5            | The option connection_limit
            postgres://h/db?host=other                    | The option host
            postgres://h/db?tcpKeepAlive=1                | true or false
            postgres://h/db?allow-loss=yes                | true or false
            postgres://h/db?allow_loss=true               | allow-loss
            postgres://h/db?sslmode=requir                | verify-full
            postgres://h/db?sslmode=require&sslmode=allow | twice
            postgres://u@h/db?user=v                      | twice
            postgres://h/db?ssl=true&sslmode=disable      | turns TLS off
            postgres://h/db?pgbouncer=true&prepareThreshold=5 | different values
            mariadb://h/db?sslmode=prefer                 | cannot use that sslmode
            jdbc:h2:./db?sslmode=require                  | after ;
            sqlite:                  | Name a file
            sqlite::memory:          | give memory:
            sqlite:a.db?mode=ro      | no options
            semel.db                 | starts with sqlite:
            """)
    void aWrongUrlIsRefusedWithAdvice(String url, String advice) {
        assertThatThrownBy(() -> StoreUrl.parse(url))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(advice);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POSTGRES://u:p@h:1/db?sslpassword=p                 | postgresql://h:1/db
            jdbc:mysql://h/db?password=p                        | jdbc:mysql://h/db
            jdbc:mysql://(host=h,password=p)/db                 | jdbc:mysql://
            jdbc:h2:./db;PASSWORD=p                             | jdbc:h2:./db
            redis://p@h:1                                       | redis://h:1
            rediss://u:p@p@h:1/2?prefix=x                       | rediss://h:1/2
            redis-sentinel://:p@a,b?sentinel-password=p#main    | redis-sentinel://a,b#main
            redis-sentinel://a?sentinel-password=p@ss#main      | redis:
            redis-sentinel://a?sentinel-password=p#ss#main      | redis:
            redis:/:pass@h                                      | redis:
            jdbc:mysql://u:p?ss==@h/db                          | mysql://h/db
            jdbc:h2:tcp://u:p;ss@h/db                           | jdbc:h2
            jdbc:oracle:thin:u/pass@h                           | jdbc:oracle
            """)
    void aUrlIsShownAndSuggestedWithoutItsPassword(String url, String shown) {
        assertThat(StoreUrl.parse(url)).hasToString(shown);
        assertThat(StoreUrl.parse(url).shellWord()).isEmpty();
    }

    @Test
    void aUserAloneIsNoSecret() {
        assertThat(StoreUrl.parse("postgresql://ada@h:1/db").shellWord()).contains("postgresql://ada@h:1/db");
    }
}
