package dev.semel.jdbc.internal.dialect.h2;

import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.durability.LossPolicy;
import dev.semel.jdbc.internal.durability.OpenFile;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * H2 writes its file in the background and never syncs a commit, so Semel does. An in-memory database is not checked.
 */
public final class H2Durability implements Durability {
    private static final int NOT_AN_ADMIN = 90040;
    private static final String DELAYS =
            "SELECT TRUE FROM information_schema.settings WHERE setting_name = 'WRITE_DELAY' AND setting_value <> '0'";

    private final LossPolicy policy;
    private volatile @Nullable OpenFile file;
    private volatile boolean syncs;

    public H2Durability(LossPolicy policy) {
        this.policy = policy;
    }

    @Override
    public void checkServer(Connection connection) throws SQLException {
        String path = Sql.one(connection, "SELECT coalesce(DATABASE_PATH(), '')", row -> row.getString(1));
        if (path.isEmpty()) {
            return;
        }
        if (file == null && !String.valueOf(connection.getMetaData().getURL()).contains("://")) {
            file = OpenFile.named(path + ".mv.db");
        }
        checkFiles();
        if (!policy.allowLoss()) {
            disableWriteDelay(connection);
        }
    }

    /** The delay applies to the whole database. It is all that Semel can change about the application's own commits. */
    private void disableWriteDelay(Connection connection) throws SQLException {
        try {
            Sql.execute(connection, "SET WRITE_DELAY 0");
            syncs = true;
        } catch (SQLException e) {
            if (e.getErrorCode() != NOT_AN_ADMIN) {
                throw e;
            }
            policy.reportLoss("H2 delays its writes, and only an admin may sync them", "Connect as an admin");
        }
    }

    @Override
    public void checkFiles() throws SQLException {
        OpenFile open = file;
        if (open != null) {
            open.check();
        }
    }

    /** A delay in the URL is set again with each new connection. Changing it here would commit the transaction. */
    @Override
    public void beforeClaim(Connection connection, boolean joined) throws SQLException {
        checkFiles();
        if (joined && syncs && Sql.first(connection, DELAYS, row -> true).isPresent()) {
            policy.reportLoss(
                    "H2 would delay the commit of the transaction to join", "Take WRITE_DELAY out of the URL");
        }
    }

    @Override
    public void afterCommit(Connection connection) throws SQLException {
        if (syncs) {
            Sql.execute(connection, "CHECKPOINT SYNC");
        }
        checkFiles();
    }
}
