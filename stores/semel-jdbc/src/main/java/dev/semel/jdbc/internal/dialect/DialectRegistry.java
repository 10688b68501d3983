package dev.semel.jdbc.internal.dialect;

import dev.semel.internal.VendorErrors;
import dev.semel.jdbc.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the {@link SqlDialect} behind a constant of {@link Dialect}, whose public members must not show it. */
public final class DialectRegistry implements VendorErrors {
    private static final Map<Dialect, SqlDialect> DIALECTS = new ConcurrentHashMap<>();

    /** For the constructor of {@link Dialect}. */
    public static void register(Dialect name, SqlDialect dialect) {
        DIALECTS.put(name, dialect);
    }

    public static SqlDialect get(Dialect name) {
        return Objects.requireNonNull(DIALECTS.get(name));
    }

    public static Dialect nameOf(SqlDialect dialect) {
        return Stream.of(Dialect.values())
                .filter(name -> get(name).product().equals(dialect.product()))
                .findFirst()
                .orElseThrow();
    }

    public static Stream<SqlDialect> all() {
        return Stream.of(Dialect.values()).map(DialectRegistry::get);
    }

    public static SqlDialect detect(Connection connection) throws SQLException {
        return get(Dialect.of(connection));
    }

    /** Returns the dialect for what a driver reports, and refuses an unknown database or an old version. */
    public static Dialect detect(String product, String reportedVersion) throws SQLFeatureNotSupportedException {
        UnsupportedProducts.refuse(reportedVersion);
        for (Dialect name : Dialect.values()) {
            SqlDialect dialect = get(name);
            String version = dialect.recognize(product, reportedVersion);
            if (version == null) {
                continue;
            }
            if (Arrays.compare(majorAndMinor(version), majorAndMinor(dialect.minVersion())) < 0) {
                throw new SQLFeatureNotSupportedException("Semel needs " + dialect.product() + " "
                        + dialect.minVersion() + " or later, but this is " + version);
            }
            return name;
        }
        throw unsupported(product);
    }

    private static int[] majorAndMinor(String version) {
        IntStream numbers = Stream.of(version.split("\\D+", -1))
                .limit(2)
                .mapToInt(number -> number.isEmpty() ? 0 : Integer.parseInt(number));
        return Arrays.copyOf(numbers.toArray(), 2);
    }

    static SQLFeatureNotSupportedException unsupported(String product) {
        return new SQLFeatureNotSupportedException("this database is " + product + ", which Semel does not support."
                + " It supports " + all().map(SqlDialect::product).collect(Collectors.joining(", "))
                + " and Redis. The guide to SQL stores says which of them suit production");
    }

    /** Asks every dialect, because an inbox's handler may use another database than the store does. */
    @Override
    public Optional<Meaning> meaningOf(SQLException e) {
        return all().flatMap(dialect -> Stream.ofNullable(dialect.meaningOf(e))).min(Comparator.naturalOrder());
    }
}
