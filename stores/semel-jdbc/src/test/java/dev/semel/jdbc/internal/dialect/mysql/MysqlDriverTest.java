package dev.semel.jdbc.internal.dialect.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MysqlDriverTest {

    @ParameterizedTest
    @CsvSource({
        "MYSQL, mysql, false, true",
        "MYSQL, mysql, true, false",
        "MYSQL, mysql:loadbalance, false, false",
        "MARIADB, mariadb, false, false"
    })
    void onlyADriverThatKeepsItsSessionIsPlain(Backend backend, String driver, String reconnects, boolean expected)
            throws SQLException {
        try (Sandbox sandbox = backend.create().withDriver(driver, "");
                Connection connection = sandbox.pool(1, pool -> pool.addDataSourceProperty("autoReconnect", reconnects))
                        .getConnection()) {
            assertThat(MysqlDriver.plainConnectorJ(connection) != null).isEqualTo(expected);
        }
    }
}
