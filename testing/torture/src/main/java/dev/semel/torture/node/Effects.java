package dev.semel.torture.node;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** The table of effects that must commit with their record. It has no key, so only Semel stops a second row. */
public final class Effects {

    public record Row(int order, int leg, long receipt) {
        static Row fresh(int order, int leg) {
            return new Row(order, leg, ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE));
        }
    }

    private Effects() {}

    public static void create(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(
                    "CREATE TABLE effects (order_number INT NOT NULL, leg INT NOT NULL, receipt BIGINT NOT NULL)");
        }
    }

    public static void record(Connection connection, List<Row> rows) throws SQLException {
        String values = String.join(", ", Collections.nCopies(rows.size(), "(?, ?, ?)"));
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO effects VALUES " + values)) {
            int parameter = 1;
            for (Row row : rows) {
                insert.setInt(parameter++, row.order());
                insert.setInt(parameter++, row.leg());
                insert.setLong(parameter++, row.receipt());
            }
            insert.executeUpdate();
        }
    }

    public static void read(Connection connection, Consumer<Row> reader) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT order_number, leg, receipt FROM effects")) {
            while (rows.next()) {
                reader.accept(new Row(rows.getInt(1), rows.getInt(2), rows.getLong(3)));
            }
        }
    }
}
