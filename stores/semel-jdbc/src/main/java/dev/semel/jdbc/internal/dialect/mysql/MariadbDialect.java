package dev.semel.jdbc.internal.dialect.mysql;

import org.jspecify.annotations.Nullable;

/** MariaDB. The other classes of this package handle its few differences from MySQL. */
public final class MariadbDialect extends MysqlDialect {

    public MariadbDialect() {
        super("MariaDB", "10.6");
    }

    /** MySQL's driver shows the "5.5.5-" that MariaDB 10 puts before its version. */
    @Override
    protected @Nullable String recognize(String product, String version) {
        return version.contains(product()) || product.equals(product())
                ? version.replaceFirst("^5\\.5\\.5-", "")
                : null;
    }
}
