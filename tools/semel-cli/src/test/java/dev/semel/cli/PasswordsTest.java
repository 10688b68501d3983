package dev.semel.cli;

import static dev.semel.cli.Run.semel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.Database;
import dev.semel.testing.Ports;
import dev.semel.testing.Server;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class PasswordsTest {
    private static void assertSafe(Run run) {
        assertThat(run.exit() == 1 ? run.failure() : run.usageError()).doesNotContain("hunter", "gatherer");
    }

    /** Every address is a loopback port that nothing listens on. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgresql://u:hunter@ADDRESS/db",
                "postgresql://u:hunter@gatherer@ADDRESS/db",
                "postgresql://ADDRESS/db?user=u&password=hunter",
                "postgresql://u:hunter/db",
                "postgresql:/u:hunter@ADDRESS/db",
                "postgresql://u:hunter%gatherer@ADDRESS/db",
                "postgresql://u:hunter@127.0.0.1:99999/db",
                "postgersql://u:hunter@ADDRESS/db",
                "u:hunter@ADDRESS/db",
                "mysql://u:hunter/gatherer#?@ADDRESS/db",
                "mariadb://u:hunter@[::1/db",
                "redis://:hunter@ADDRESS",
                "redis://hunter@ADDRESS/gatherer",
                "redis://ADDRESS?password=hunter",
                "redis-sentinel://:hunter@ADDRESS?sentinel-password=gatherer#main",
                "jdbc:postgresql://u:hunter/gatherer@ADDRESS/db",
                "jdbc:postgresql://ADDRESS/a/b?password=hunter",
                "jdbc:mariadb://u:hunter:gatherer@ADDRESS/db",
                "jdbc:mariadb://u:hunter=gatherer@ADDRESS/db",
                "jdbc:mariadb:ADDRESS/db?password=hunter",
                "jdbc:mariadb://ADDRESS/db&password=hunter",
                "jdbc:mysql://ADDRESS/db?password=hunter%zzgatherer",
                "jdbc:mysql://ADDRESS/db?user=u&=&password=hunter",
                "jdbc:mysql://127.0.0.1:x/db;password=hunter",
                "jdbc:h2:relative;PASSWORD=hunter",
                "jdbc:oracle:thin:u/hunter@ADDRESS:db",
                "sqlite://u:hunter@ADDRESS/db",
                "memory://u:hunter@ADDRESS"
            })
    void aStoreThatIsWrongOrUnreachableShowsNoPassword(String form) {
        assertSafe(semel("keys", "list", "--store", form.replace("ADDRESS", "127.0.0.1:" + Ports.free())));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "URL",
                "keys URL",
                "keys list URL",
                "keys list --stroe=URL",
                "keys list --stroe URL",
                "keys list --store:URL",
                "keys list -sURL",
                "keys list --store URL --store URL",
                "keys list --state --store=URL",
                "keys list --state URL",
                "keys list --json=URL",
                "keys list --store postgresql://127.0.0.1:1/db?password=hunter gatherer",
                "keys resolve x --happened --status URL",
                "keys resolve x --happened --status 200 --body URL",
                "proxy URL",
                "proxy --upstream http://u:hunter@127.0.0.1:1",
                "proxy --upstream http://u:hunter@127.0.0.1:1/^",
                "demo --listen URL",
                "schema --dialect h2 --table-prefix URL",
                "id decode URL"
            })
    void aUrlInTheWrongPlaceShowsNoPassword(String command) {
        String[] arguments =
                command.replace("URL", "postgresql://u:hunter@127.0.0.1:1/db").split(" ", -1);

        assertSafe(semel(Map.of("SEMEL_STORE", "sqlite:no/such/directory/semel.db"), arguments));
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void anAwkwardPasswordLogsInEncodedOrNotAndAWrongOneIsNotShown(Server server) throws SQLException {
        String password = "p@ss:w/rd?#&=+ ${x}";
        try (Database database = server.freshDatabase();
                Connection admin = database.connect();
                Statement sql = admin.createStatement()) {
            String user = database.name().substring(0, 30);
            boolean postgres = server == Server.POSTGRESQL;
            sql.setEscapeProcessing(false);
            sql.execute("CREATE USER %s %s '%s'".formatted(user, postgres ? "PASSWORD" : "IDENTIFIED BY", password));
            try {
                sql.execute("GRANT ALL ON " + (postgres ? "SCHEMA public" : database.name() + ".*") + " TO " + user);
                String login = database.user() + ":" + database.password();
                String encoded =
                        URLEncoder.encode(password, StandardCharsets.UTF_8).replace("+", "%20");

                for (String written : List.of(password, encoded)) {
                    String url = database.storeUrl().replace(login, user + ":" + written);
                    assertThat(semel(Map.of("SEMEL_STORE", url), "id", "new").lines())
                            .hasSize(1);
                }
                Run refused =
                        semel("keys", "list", "--store", database.storeUrl().replace(login, user + ":hunter"));
                assertThat(refused.failure()).containsPattern("authentication failed|Access denied");
                assertSafe(refused);
            } finally {
                sql.execute((postgres ? "DROP OWNED BY " + user + "; " : "") + "DROP USER " + user);
            }
        }
    }
}
