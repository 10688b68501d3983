package dev.semel.cli.store;

import dev.semel.cli.shell.Misuse;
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
 * Turns a URL's options into its driver's properties. A driver skips a name that it does not know, so each option is
 * checked against the driver's own list, or translated from the spelling of the server's other clients, or refused.
 */
final class DriverOptions {
    /** The drivers list these, but take the address from the URL, and no longer read the logger's settings. */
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

    private final String driver;
    private final Map<String, DriverPropertyInfo> known = new HashMap<>();
    private final Map<String, String> properties = new LinkedHashMap<>();
    private final TlsOptions tls;

    private DriverOptions(String driver) {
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

    /** @param options in the order in which they were written */
    static Map<String, String> propertiesOf(String driver, Map<String, String> options) {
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
                throw new Misuse((quotable ? "The option " + name : "An option") + " means nothing to Semel or to the"
                        + " driver for " + driver
                        + ", so it would have no effect. Take it out, or use the JDBC driver's"
                        + " name for it. Semel's own are " + String.join(", ", SemelOptions.NAMES));
            }
        }
        reader.tls.addTo(reader.properties);
        return reader.properties;
    }

    /** Refuses a name that the driver would skip among the settings of one host, as in {@code (host=a,port=1)}. */
    static void checkHostSetting(String driver, String name) {
        if (name.matches("(?i)host|port|type|protocol|path|address")) {
            return;
        }
        DriverPropertyInfo property = new DriverOptions(driver).known.get(keyOf(name));
        if (property == null || !property.name.equals(name)) {
            throw new Misuse("The driver would skip a setting in a host's brackets. Write options after the ?");
        }
    }

    private boolean read(String name, String value) {
        String key = keyOf(name);
        if (tls.read(key, value)
                || (driver.equals("postgresql") ? readPostgresql(key, value) : readMysql(name, value))) {
            return true;
        }
        DriverPropertyInfo property = known.getOrDefault(key, known.get(ALIASES.getOrDefault(key, key)));
        if (property == null) {
            return false;
        }
        // PostgreSQL's driver takes any word that it does not know for false.
        if (driver.equals("postgresql") && String.valueOf(property.value).matches("true|false")) {
            SemelOptions.flag(property.name, value);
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
                if (SemelOptions.flag(key, value)) {
                    set("prepareThreshold", "0");
                }
            }
            case "targetsessionattrs" -> {
                if (!value.matches("read-write|primary")) {
                    throw new Misuse("Semel needs the primary, so target_session_attrs is read-write or primary");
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
            // Written with punctuation it is the other clients' option, which counts seconds.
            if (!value.matches("\\d{1,6}")) {
                throw new Misuse("The option " + name + " is a number of seconds");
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
            throw new Misuse("Two options give " + property + " different values. Take one of them out");
        }
    }

    private static String keyOf(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[-_.]", "");
    }
}
