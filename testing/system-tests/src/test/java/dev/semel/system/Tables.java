package dev.semel.system;

import dev.semel.testing.Database;
import dev.semel.testing.Server;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A fresh database with the shop's two tables. They have no unique key, so a step that ran twice shows. */
final class Tables implements AutoCloseable {
    final Database database;
    final String url;

    Tables(String kind, Path directory) throws SQLException {
        database = kind.equals("SQLITE") || kind.equals("H2")
                ? null
                : Server.valueOf(kind).freshDatabase();
        url = switch (kind) {
            case "SQLITE" -> "jdbc:sqlite:" + directory.resolve("shop.db") + "?journal_mode=WAL&busy_timeout=20000";
            case "H2" -> "jdbc:h2:" + directory.resolve("shop");
            default -> database.jdbcUrl();
        };
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE reserved (order_id VARCHAR(100), note VARCHAR(100))");
            statement.execute("CREATE TABLE paid (order_id VARCHAR(100), note VARCHAR(100))");
        }
    }

    static void insert(Connection connection, String table, String order, String note) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO " + table + " VALUES (?, ?)")) {
            insert.setString(1, order);
            insert.setString(2, note);
            insert.executeUpdate();
        }
    }

    List<String> notes(String table, String order) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                PreparedStatement select =
                        connection.prepareStatement("SELECT note FROM " + table + " WHERE order_id = ?")) {
            select.setString(1, order);
            List<String> notes = new ArrayList<>();
            try (ResultSet rows = select.executeQuery()) {
                while (rows.next()) {
                    notes.add(rows.getString(1));
                }
            }
            return notes;
        }
    }

    @Override
    public void close() {
        if (database != null) {
            database.close();
        }
    }
}
