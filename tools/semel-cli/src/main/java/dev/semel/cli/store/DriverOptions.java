package dev.semel.cli.store;

import static dev.semel.cli.store.SqlUrl.SYNTAX;

import dev.semel.cli.shell.UsageException;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/**
 * Turns a URL's options into its driver's properties. A driver ignores a name that it does not know. So an option
 * must be on the driver's own list, or be a name that the server's other clients use. Any other is refused.
 */
final class DriverOptions {
    /** The drivers list these, but take the address from the URL and ignore the settings of the logger. */
    private static final Set<String> WITHOUT_EFFECT =
            Set.of("host", "port", "dbname", "database", "pghost", "pgport", "pgdbname", "loggerlevel", "loggerfile");

    /** Other names that MySQL's or MariaDB's driver takes. Each counts only if the driver lists its target. */
    private static final Map<String, String> ALIASES = Map.of(
            "servertimezone", "connectiontimezone",
            "enabledtlsprotocols", "tlsversions",
            "enabledsslciphersuites", "tlsciphersuites",
            "nullcatalogmeanscurrent", "nulldatabasemeanscurrent",
            "trustcertificatekeystoreurl", "truststore",
            "trustcertificatekeystorepassword", "truststorepassword",
            "clientcertificatekeystoreurl", "keystore",
            "clientcertificatekeystorepassword", "keystorepassword",
            "sslca", "serversslcert");

    private final SqlDriver driver;
    private final Map<String, DriverPropertyInfo> known = new HashMap<>();
    private final Map<String, String> properties = new LinkedHashMap<>();
    private final TlsOptions tls;

    private DriverOptions(SqlDriver driver) {
        this.driver = driver;
        tls = new TlsOptions(driver);
        String url = "jdbc:" + driver + "://localhost/semel";
        try {
            // This connects to nothing.
            for (DriverPropertyInfo property : DriverManager.getDriver(url).getPropertyInfo(url, new Properties())) {
                known.put(keyOf(property.name), property);
            }
        } catch (SQLException e) {
            throw new IllegalStateException("The driver for " + driver + " does not list its properties", e);
        }
        known.keySet().removeAll(WITHOUT_EFFECT);
    }

    /** Translates the options, which must be in the order in which they were written. */
    static Map<String, String> propertiesOf(SqlDriver driver, Map<String, String> options) {
        if (options.isEmpty()) {
            return new LinkedHashMap<>();
        }
        DriverOptions reader = new DriverOptions(driver);
        // What follows a password, or precedes an @, may be the rest of a password that was not encoded.
        boolean quotable = options.values().stream().noneMatch(value -> value.contains("@"));
        for (Map.Entry<String, String> option : options.entrySet()) {
            String name = option.getKey();
            quotable &= name.matches("[\\w.-]{1,64}") && !name.matches("(?i).*(pass|pwd|secret|token).*");
            if (!reader.read(name, option.getValue())) {
                throw new UsageException((quotable ? "The option " + name : "An option")
                        + " is unknown to Semel and to the driver for " + driver
                        + ", so it would have no effect. Remove it, or use the JDBC driver's name for it."
                        + " Semel's own options are " + SemelOptions.NAMES);
            }
        }
        reader.tls.addTo(reader.properties);
        return reader.properties;
    }

    /** Refuses a name that the driver would ignore among the settings of one host, as in {@code (host=a,port=1)}. */
    static void checkHostSetting(SqlDriver driver, String name) {
        if (name.matches("(?i)host|port|type|protocol|path|address")) {
            return;
        }
        DriverPropertyInfo property = new DriverOptions(driver).known.get(keyOf(name));
        if (property == null || !property.name.equals(name)) {
            throw new UsageException(
                    "The driver would ignore a setting in a host's brackets. Write options after the ?");
        }
    }

    private boolean read(String name, String value) {
        String key = keyOf(name);
        if (tls.read(key, value)
                || (driver == SqlDriver.POSTGRESQL && readPostgresql(key, value))
                || ((driver == SqlDriver.MYSQL || driver == SqlDriver.MARIADB) && readMysql(name, value))) {
            return true;
        }
        DriverPropertyInfo property = known.getOrDefault(key, known.get(ALIASES.getOrDefault(key, key)));
        if (property == null) {
            return false;
        }
        // PostgreSQL's driver takes any word that it does not know for false.
        if (driver == SqlDriver.POSTGRESQL && String.valueOf(property.value).matches("true|false")) {
            SYNTAX.flag(property.name, value);
        }
        set(property.name, value);
        return true;
    }

    private boolean readPostgresql(String key, String value) {
        switch (key) {
            case "schema" -> set("currentSchema", '"' + value.replace("\"", "\"\"") + '"');
            case "searchpath" -> set("currentSchema", value);
            case "pgbouncer" -> {
                // Before 1.21, PgBouncer loses track of named statements in transaction mode.
                if (SYNTAX.flag(key, value)) {
                    set("prepareThreshold", "0");
                }
            }
            case "targetsessionattrs" -> {
                if (!value.matches("read-write|primary")) {
                    throw new UsageException(
                            "Semel needs the primary, so target_session_attrs must be read-write or primary");
                }
                set("targetServerType", "primary");
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    private boolean readMysql(String name, String value) {
        String key = keyOf(name);
        if (key.matches("(connect|socket)timeout") && name.length() > key.length()) {
            // With punctuation, as in connect_timeout, it is the option of other clients, which is in seconds.
            if (!value.matches("\\d{1,6}")) {
                throw new UsageException("The option " + name + " must be a number of seconds");
            }
            set(key.replace("timeout", "Timeout"), String.valueOf(Integer.parseInt(value) * 1000));
            return true;
        }
        // These ask for what the drivers do anyway.
        return (key.equals("useunicode") && value.equalsIgnoreCase("true"))
                || (key.matches("charset|characterencoding")
                        && !known.containsKey(key)
                        && value.matches("(?i)utf-?8(mb4)?"));
    }

    private void set(String property, String value) {
        String earlier = properties.put(property, value);
        if (earlier != null && !earlier.equals(value)) {
            throw new UsageException("Two options give " + property + " different values. Remove one of them");
        }
    }

    private static String keyOf(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[-_.]", "");
    }
}
