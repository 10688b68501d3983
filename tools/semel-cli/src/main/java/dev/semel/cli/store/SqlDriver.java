package dev.semel.cli.store;

import static java.util.Map.entry;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The database servers that have a short URL, such as {@code mysql://HOST/DATABASE}, and whose options are checked. A
 * constant's name is its scheme. Any other database needs no constant: its {@code jdbc:} URL goes to its driver
 * unchanged.
 */
@SuppressWarnings("ImmutableEnumChecker") // The lists and maps are immutable.
enum SqlDriver {
    POSTGRESQL(
            "sslmode",
            List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
            Map.of("ApplicationName", "semel", "tcpKeepAlive", "true", "connectTimeout", "10", "socketTimeout", "30")),
    MYSQL("sslMode", List.of("DISABLED", "", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"), mysqlDefaults()),
    MARIADB("sslMode", List.of("disable", "", "", "trust", "verify-ca", "verify-full"), mysqlDefaults());

    final String tlsProperty;
    final List<String> tlsValues;
    final Map<String, String> defaults;

    /**
     * @param tlsValues the value of {@code tlsProperty} for each {@link TlsOptions.Level}, in order; empty if the
     *     driver lacks that level
     * @param defaults the properties that apply unless the URL sets them. The timeouts only keep a silent server from
     *     holding a thread for ever; the store refuses a call sooner by itself
     */
    SqlDriver(String tlsProperty, List<String> tlsValues, Map<String, String> defaults) {
        this.tlsProperty = tlsProperty;
        this.tlsValues = tlsValues;
        this.defaults = defaults;
    }

    static Optional<SqlDriver> ofScheme(String scheme) {
        return Stream.of(values())
                .filter(driver -> driver.toString().equals(scheme))
                .findFirst();
    }

    /** Returns the scheme. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private static Map<String, String> mysqlDefaults() {
        return Map.ofEntries(
                entry("allowMultiQueries", "true"),
                entry("useLocalSessionState", "true"),
                entry("connectTimeout", "10000"),
                entry("socketTimeout", "30000"));
    }
}
