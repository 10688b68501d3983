package dev.semel.torture.fault;

import dev.semel.torture.harness.StoreKind;
import dev.semel.torture.harness.Workspace;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** The store under test, as seen from outside. Its own faults are those of the server or the file. */
public interface Storage extends FaultTarget, AutoCloseable {

    static Storage start(StoreKind kind, Workspace workspace) {
        return kind == StoreKind.SQLITE
                ? new FileStorage(workspace.data().resolve("semel.db"))
                : new ServerStorage(kind, workspace);
    }

    /** The URL by which a node reaches it. */
    String urlFor(int node);

    /** The URL by which a node reaches it with no relay between. */
    String directUrl();

    /** A connection to a SQL store that no fault of the network touches. */
    Connection connect() throws SQLException;

    /** The store, and the links to it. */
    List<FaultTarget> targets();

    @Override
    void close();
}
