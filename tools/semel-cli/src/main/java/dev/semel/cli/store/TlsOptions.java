package dev.semel.cli.store;

import static dev.semel.cli.store.SqlUrl.SYNTAX;

import dev.semel.cli.shell.UsageException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns the many ways in which a URL asks for TLS into the one property that its driver reads. Each option requires a
 * level, and the highest one applies. A driver by itself would let one option override another.
 */
final class TlsOptions {
    /** From the weakest to the strongest. */
    enum Level {
        DISABLE,
        ALLOW,
        PREFER,
        REQUIRE,
        VERIFY_CA,
        VERIFY_FULL
    }

    private static final List<String> TRUSTED_CERTIFICATES =
            List.of("sslrootcert", "trustCertificateKeyStoreUrl", "serverSslCert", "trustStore");
    private static final List<String> CLIENT_CERTIFICATES =
            List.of("sslcert", "sslkey", "clientCertificateKeyStoreUrl", "keyStore");

    private final SqlDriver driver;
    private @Nullable Level highest;
    private boolean turnedOff;

    private boolean turnedOn;
    /** Whether an option says how much to verify. If none does, turning TLS on means full verification. */
    private boolean verificationChosen;

    TlsOptions(SqlDriver driver) {
        this.driver = driver;
    }

    /**
     * Reads an option if it is about TLS.
     *
     * @param key the option's name in lower case, without punctuation
     * @return false if the option is not one of these
     */
    boolean read(String key, String value) {
        switch (key) {
            case "sslmode" -> chooseVerification(mode(value));
            case "sslaccept" -> chooseVerification(acceptance(value));
            case "ssl", "tls", "usessl" -> {
                boolean on = SYNTAX.flag(key, value);
                require(on ? Level.REQUIRE : Level.DISABLE);
                // To Connector/J, useSSL has never meant that the server is verified.
                turnedOn |= on && !(key.equals("usessl") && driver == SqlDriver.MYSQL);
            }
            case "requiressl" -> {
                if (SYNTAX.flag(key, value)) {
                    require(Level.REQUIRE);
                }
            }
            case "verifyservercertificate", "trustservercertificate" -> {
                verificationChosen = true;
                if (SYNTAX.flag(key, value) == key.startsWith("verify")) {
                    require(driver == SqlDriver.MYSQL ? Level.VERIFY_CA : Level.VERIFY_FULL);
                }
            }
            case "disablesslhostnameverification" ->
                chooseVerification(SYNTAX.flag(key, value) ? Level.VERIFY_CA : Level.VERIFY_FULL);
            default -> {
                return false;
            }
        }
        return true;
    }

    /** Adds the level to the driver's properties. A certificate among them requires a level at which it is used. */
    void addTo(Map<String, String> properties) {
        if (turnedOn && !verificationChosen) {
            require(Level.VERIFY_FULL);
        }
        if (driver == SqlDriver.POSTGRESQL && properties.remove("sslrootcert", "system")) {
            properties.putIfAbsent("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
            require(Level.VERIFY_FULL);
        }
        if (TRUSTED_CERTIFICATES.stream().anyMatch(properties::containsKey)) {
            require(Level.VERIFY_CA);
        }
        if (CLIENT_CERTIFICATES.stream().anyMatch(properties::containsKey)) {
            require(Level.REQUIRE);
        }
        if (highest == null) {
            return;
        }
        if (turnedOff && highest != Level.DISABLE) {
            throw new UsageException("One option turns TLS off and another needs it. Remove one of them");
        }
        @SuppressWarnings("EnumOrdinal") // The driver lists its values in the order of the levels.
        String value = driver.tlsValues.get(highest.ordinal());
        if (value.isEmpty()) {
            throw new UsageException(
                    "This server's driver cannot use that sslmode. Give disable, require or verify-full");
        }
        properties.put(driver.tlsProperty, value);
    }

    private void chooseVerification(Level level) {
        verificationChosen = true;
        require(level);
    }

    private void require(Level level) {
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
            default ->
                throw new UsageException(
                        "The option sslmode must be disable, prefer, require, verify-ca or verify-full");
        };
    }

    private static Level acceptance(String value) {
        return switch (value) {
            case "strict" -> Level.VERIFY_FULL;
            case "accept_invalid_certs" -> Level.REQUIRE;
            default -> throw new UsageException("The option sslaccept must be strict or accept_invalid_certs");
        };
    }
}
