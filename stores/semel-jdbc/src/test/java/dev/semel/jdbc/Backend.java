package dev.semel.jdbc;

import dev.semel.testing.Server;

/** The databases that tests run on. */
public enum Backend {
    SQLITE,
    H2,
    POSTGRESQL,
    MYSQL,
    MARIADB;

    /** A new, empty database. A test is skipped if it needs a server that is not there. */
    public Sandbox create() {
        return switch (this) {
            case SQLITE -> Sandbox.sqlite();
            case H2 -> Sandbox.h2();
            case POSTGRESQL, MYSQL, MARIADB -> Sandbox.on(server());
        };
    }

    public Server server() {
        return Server.valueOf(name());
    }

    public Dialect dialect() {
        return Dialect.valueOf(name());
    }
}
