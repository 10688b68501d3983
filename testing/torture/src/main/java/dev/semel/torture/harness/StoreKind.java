package dev.semel.torture.harness;

import java.util.Locale;

/** The stores that can be tortured. */
public enum StoreKind {
    SQLITE,
    POSTGRESQL,
    MYSQL,
    MARIADB,
    REDIS;

    public boolean isSql() {
        return this != REDIS;
    }

    /** Whether {@code scripts/servers} found its program. */
    public boolean isAvailable() {
        return this == SQLITE || System.getenv("SEMEL_TEST_" + name()) != null;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
