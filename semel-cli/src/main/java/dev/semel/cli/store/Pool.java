package dev.semel.cli.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Logger;

/** A pool that logs why it cannot connect, once for each reason. The store knows only that no connection came. */
final class Pool extends HikariDataSource {
    private static final Logger LOG = Logger.getLogger(Pool.class.getName());

    private final String address;
    private final AtomicReference<String> lastComplaint = new AtomicReference<>("");

    Pool(HikariConfig config, String address) {
        super(config);
        this.address = address;
    }

    @Override
    public Connection getConnection() throws SQLException {
        try {
            Connection connection = super.getConnection();
            lastComplaint.set("");
            return connection;
        } catch (SQLException e) {
            String complaint = complaint(address, e);
            if (!isClosed() && !complaint.equals(lastComplaint.getAndSet(complaint))) {
                LOG.warning(complaint);
            }
            throw e;
        }
    }

    /** The innermost cause is the one that says "Connection refused" or "Access denied". */
    static String complaint(String address, Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null && cause.getCause().getMessage() != null) {
            cause = cause.getCause();
        }
        String reason = cause instanceof UnknownHostException
                ? "There is no such host"
                : Objects.requireNonNullElse(cause.getMessage(), "")
                        .lines()
                        .findFirst()
                        .orElse(cause.toString());
        return "Could not connect to " + address + ": " + reason;
    }
}
