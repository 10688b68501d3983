package dev.semel.cli.store;

import dev.semel.cli.shell.Misuse;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns the many ways in which a URL asks for TLS into the one property that its driver reads. Each option demands a
 * level, and the highest holds. Left to itself, a driver lets one option silence another.
 */
final class TlsOptions {
    private enum Level {
        DISABLE("disable", "DISABLED", "disable"),
        ALLOW("allow", "", ""),
        PREFER("prefer", "PREFERRED", ""),
        REQUIRE("require", "REQUIRED", "trust"),
        VERIFY_CA("verify-ca", "VERIFY_CA", "verify-ca"),
        VERIFY_FULL("verify-full", "VERIFY_IDENTITY", "verify-full");

        private final String postgresql;
        private final String mysql;
        private final String mariadb;

        Level(String postgresql, String mysql, String mariadb) {
            this.postgresql = postgresql;
            this.mysql = mysql;
            this.mariadb = mariadb;
        }

        /** Empty if the driver has no such level. */
        String wordOf(String driver) {
            return switch (driver) {
                case "postgresql" -> postgresql;
                case "mysql" -> mysql;
                default -> mariadb;
            };
        }
    }

    private static final List<String> TRUSTED_CERTIFICATES =
            List.of("sslrootcert", "trustCertificateKeyStoreUrl", "serverSslCert", "trustStore");
    private static final List<String> CLIENT_CERTIFICATES =
            List.of("sslcert", "sslkey", "clientCertificateKeyStoreUrl", "keyStore");

    private final String driver;
    private @Nullable Level highest;
    private boolean turnedOff;

    /** Whether an option only turned TLS on, and whether another said how much to verify. */
    private boolean turnedOn;

    private boolean qualified;

    TlsOptions(String driver) {
        this.driver = driver;
    }

    /**
     * Takes an option if it is about TLS.
     *
     * @param key the option's name in lower case, without punctuation
     * @return false if the option is not one of these
     */
    boolean read(String key, String value) {
        switch (key) {
            case "sslmode" -> qualify(mode(value));
            case "sslaccept" -> qualify(acceptance(value));
            case "ssl", "tls", "usessl" -> {
                boolean on = SemelOptions.flag(key, value);
                demand(on ? Level.REQUIRE : Level.DISABLE);
                // To Connector/J, useSSL has never meant that the server is verified.
                turnedOn |= on && !(key.equals("usessl") && driver.equals("mysql"));
            }
            case "requiressl" -> {
                if (SemelOptions.flag(key, value)) {
                    demand(Level.REQUIRE);
                }
            }
            case "verifyservercertificate", "trustservercertificate" -> {
                qualified = true;
                if (SemelOptions.flag(key, value) == key.startsWith("verify")) {
                    demand(driver.equals("mysql") ? Level.VERIFY_CA : Level.VERIFY_FULL);
                }
            }
            case "disablesslhostnameverification" ->
                qualify(SemelOptions.flag(key, value) ? Level.VERIFY_CA : Level.VERIFY_FULL);
            default -> {
                return false;
            }
        }
        return true;
    }

    /** Adds the level to the driver's properties, among which a certificate demands that it be used. */
    void addTo(Map<String, String> properties) {
        if (turnedOn && !qualified) {
            demand(Level.VERIFY_FULL);
        }
        if (driver.equals("postgresql") && properties.remove("sslrootcert", "system")) {
            properties.putIfAbsent("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
            demand(Level.VERIFY_FULL);
        }
        if (TRUSTED_CERTIFICATES.stream().anyMatch(properties::containsKey)) {
            demand(Level.VERIFY_CA);
        }
        if (CLIENT_CERTIFICATES.stream().anyMatch(properties::containsKey)) {
            demand(Level.REQUIRE);
        }
        if (highest == null) {
            return;
        }
        if (turnedOff && highest != Level.DISABLE) {
            throw new Misuse("One option turns TLS off and another needs it. Take one of them out");
        }
        if (highest.wordOf(driver).isEmpty()) {
            throw new Misuse("This server's driver cannot use that sslmode. Give disable, require or verify-full");
        }
        properties.put(driver.equals("postgresql") ? "sslmode" : "sslMode", highest.wordOf(driver));
    }

    private void qualify(Level level) {
        qualified = true;
        demand(level);
    }

    private void demand(Level level) {
        turnedOff |= level == Level.DISABLE;
        if (highest == null || level.compareTo(highest) > 0) {
            highest = level;
        }
    }

    private static Level mode(String value) {
        return switch (value.toLowerCase(Locale.ROOT).replace('_', '-')) {
            case "disable", "disabled", "false" -> Level.DISABLE;
            case "allow" -> Level.ALLOW;
            case "prefer", "preferred" -> Level.PREFER;
            case "require", "required", "trust" -> Level.REQUIRE;
            case "verify-ca" -> Level.VERIFY_CA;
            case "verify-full", "verify-identity", "true" -> Level.VERIFY_FULL;
            default -> throw new Misuse("The option sslmode is disable, prefer, require, verify-ca or verify-full");
        };
    }

    private static Level acceptance(String value) {
        return switch (value) {
            case "strict" -> Level.VERIFY_FULL;
            case "accept_invalid_certs" -> Level.REQUIRE;
            default -> throw new Misuse("The option sslaccept is strict or accept_invalid_certs");
        };
    }
}
