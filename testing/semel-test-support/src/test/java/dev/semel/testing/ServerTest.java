package dev.semel.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.opentest4j.TestAbortedException;

class ServerTest {
    @Test
    void anAbsentServerSkipsTheTestButFailsItInCi() {
        assertThatThrownBy(() -> Server.MYSQL.endpointIn(Map.of()))
                .isInstanceOf(TestAbortedException.class)
                .hasMessageContaining("SEMEL_TEST_MYSQL");
        assertThatThrownBy(() -> Server.MYSQL.endpointIn(Map.of("CI", "true")))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("SEMEL_TEST_MYSQL");
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, PostgreSQL.*", "PGBOUNCER, PostgreSQL.*", "MYSQL, (?!.*MariaDB).*", "MARIADB, .*MariaDB.*"
    })
    void aFreshDatabaseIsOnTheRealProductAndIsDroppedDespiteAnOpenTransaction(Server server, String version)
            throws SQLException {
        Database database = server.freshDatabase();
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            assertThat(firstValue(statement, "SELECT version()")).matches(version);
            statement.execute("CREATE TABLE t (n INT)");
            connection.setAutoCommit(false);
            statement.execute("INSERT INTO t VALUES (1)");

            database.close();

            assertThatThrownBy(connection::commit).isInstanceOf(SQLException.class);
        }
    }

    @Test
    void theClusterServesEverySlotFromThreeNodes() throws IOException {
        assertThat(ask(Server.REDIS_CLUSTER.port(), "CLUSTER INFO")).contains("cluster_state:ok", "cluster_size:3");
    }

    @Test
    void valkeyIsNotRedis() throws IOException {
        assertThat(ask(Server.VALKEY.port(), "INFO server")).contains("server_name:valkey");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void aPrivateSqlServerKeepsItsPortAndDataThroughAKill(Server kind) throws SQLException {
        try (PrivateServer server = PrivateServer.start(kind)) {
            try (Connection connection = server.endpoint().connect();
                    Statement statement = connection.createStatement()) {
                statement.execute("CREATE TABLE t AS SELECT 7 AS n");
                server.kill();
            }
            assertThatThrownBy(server.endpoint()::connect).isInstanceOf(SQLException.class);

            server.restart();

            try (Connection connection = server.endpoint().connect();
                    Statement statement = connection.createStatement()) {
                assertThat(firstValue(statement, "SELECT n FROM t")).isEqualTo("7");
            }
        }
    }

    @Test
    void aPrivateRedisTakesArgumentsAndCanBeWatchedByASentinel() throws IOException {
        try (PrivateServer redis = PrivateServer.start(Server.REDIS, "--maxmemory-policy", "allkeys-lru");
                PrivateServer sentinel =
                        PrivateServer.sentinel("sentinel monitor main 127.0.0.1 " + redis.port() + " 1")) {
            ask(redis.port(), "SET greeting hello");
            redis.stop();
            redis.restart();

            assertThat(ask(redis.port(), "GET greeting")).contains("hello");
            assertThat(ask(redis.port(), "CONFIG GET maxmemory-policy")).contains("allkeys-lru");
            assertThat(ask(sentinel.port(), "SENTINEL get-master-addr-by-name main"))
                    .contains(String.valueOf(redis.port()));
        }
    }

    private static String firstValue(Statement statement, String query) throws SQLException {
        try (ResultSet rows = statement.executeQuery(query)) {
            assertThat(rows.next()).isTrue();
            return rows.getString(1);
        }
    }

    private static String ask(int port, String command) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream().write((command + "\r\nPING\r\n").getBytes(US_ASCII));
            BufferedReader replies = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
            return String.join(
                    "\n",
                    replies.lines().takeWhile(line -> !line.equals("+PONG")).toList());
        }
    }
}
