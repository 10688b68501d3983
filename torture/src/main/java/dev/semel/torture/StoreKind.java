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

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
