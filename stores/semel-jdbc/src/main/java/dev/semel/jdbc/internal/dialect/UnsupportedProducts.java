package dev.semel.jdbc.internal.dialect;

import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Products that claim to be PostgreSQL or MySQL. Semel relies on how those two lock rows and skip locked ones, and
 * these differ. For example, TiDB takes no lock for {@code SKIP LOCKED}. A word in the version identifies each.
 */
public final class UnsupportedProducts {
    private static final Map<String, String> RENAMED =
            Map.of("-yb-", "YugabyteDB", "memsql", "SingleStore", "planetscale", "Vitess", "tddl", "PolarDB-X");

    private static final List<String> NAMED = List.of("""
            YugabyteDB CockroachDB TiDB Vitess OceanBase SingleStore Dolt StarRocks Doris ClickHouse ShardingSphere MyCat
            Greenplum Cloudberry Redshift Materialize RisingWave CrateDB QuestDB openGauss GaussDB Postgres-XL Spanner
            """.split("\\s+"));

    private UnsupportedProducts() {}

    public static void refuse(String version) throws SQLFeatureNotSupportedException {
        String words = version.toLowerCase(Locale.ROOT);
        Optional<String> product = NAMED.stream()
                .filter(name -> words.contains(name.toLowerCase(Locale.ROOT)))
                .findFirst()
                .or(() -> RENAMED.keySet().stream()
                        .filter(words::contains)
                        .findFirst()
                        .map(RENAMED::get));
        if (product.isPresent()) {
            throw DialectRegistry.unsupported(product.get());
        }
    }
}
