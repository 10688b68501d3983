package dev.semel.torture;

import java.util.Locale;

/** The stores that can be tortured. */
enum StoreKind {
    SQLITE,
    POSTGRESQL,
    MYSQL,
    MARIADB,
    REDIS;

    boolean isSql() {
        return this != REDIS;
    }

    /** Whether {@code scripts/servers} found its program. */
    boolean isAvailable() {
        return this == SQLITE || System.getenv("SEMEL_TEST_" + name()) != null;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
