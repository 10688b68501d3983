package dev.semel.jdbc.internal.dialect;

import java.util.Map;

/** A minimal dialect for H2. It reads the clock, says that it is embedded, and keeps every other default. */
public final class StandardDialect extends SqlDialect {
    public StandardDialect() {
        super("H2", "2.2", Map.of("now", "CAST(FLOOR(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000) AS BIGINT)"));
    }

    @Override
    public boolean isEmbedded() {
        return true;
    }
}
