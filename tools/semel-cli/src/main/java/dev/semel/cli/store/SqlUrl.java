package dev.semel.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.cli.shell.UsageException;
import dev.semel.internal.UrlSyntax;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the URL of a SQL server. No error quotes it, because a typing mistake can put the password anywhere. */
final class SqlUrl {
    static final UrlSyntax SYNTAX = new UrlSyntax(UsageException::new);

    private static final String HOST = "(?:\\[[\\w:.%]+]|[\\w.-]+)(?::\\d{1,5})?";

    /**
     * The credentials end at the first {@code @} that has a well-formed URL after it. So a password may hold nearly
     * anything without being encoded, and an option may still hold an {@code @}.
     */
    private static final Pattern PLAIN = Pattern.compile(
            "//(?:(?<user>[^:]*?)(?::(?<password>.*?))?@)??(?<hosts>" + HOST + "(?:," + HOST + "){0,15})"
                    + "(?:/(?<database>[^/?#@=]*))?(?:\\?(?<options>(?:[\\w.-]+=[^&]*&?){0,64}+))?",
            Pattern.DOTALL);

    private static final Pattern PORT = Pattern.compile(":(\\d+)(?:,|$)");

    /** An {@code @} before any option, or after a colon that no port follows, since a password may hold an {@code =}. */
    private static final Pattern BEFORE_HOST =
            Pattern.compile("//(?:[^=@]*+|[\\w.%-]*+:(?!\\d++[/,?;])[^@]*+)@.*", Pattern.DOTALL);

    private static final Pattern SEMEL_OPTION =
            Pattern.compile("([?&;])(" + SemelOptions.NAMES.replace(", ", "|") + ")=([^&;]*)([&;]?)");
    private static final Pattern HOST_SETTING = Pattern.compile("[(,]\\s*([\\w.-]+)\\s*=");
    private static final int MAX_LENGTH = 8 * 1024;

    private SqlUrl() {}

    /** Reads {@code //user:password@host:port/database?options}. The driver gets all but the address as properties. */
    static SqlDatabase plain(SqlDriver driver, String rest) {
        Matcher url = PLAIN.matcher(rest);
        if (rest.length() > MAX_LENGTH || !url.matches()) {
            throw new UsageException("Write it as " + driver + "://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE");
        }
        String hosts = url.group("hosts");
        PORT.matcher(hosts).results().forEach(port -> SYNTAX.port(port.group(1)));
        String database = SYNTAX.decode(part(url, "database"));
        if (database.isEmpty()) {
            throw new UsageException("Name the database, as in " + driver + "://USER:PASSWORD@HOST:PORT/DATABASE");
        }
        Map<String, String> options = SYNTAX.options(part(url, "options"), SYNTAX::decode);
        SemelOptions own = SemelOptions.removeFrom(options);
        Map<String, String> properties = DriverOptions.propertiesOf(driver, options);
        for (String credential : List.of("user", "password")) {
            if (!part(url, credential).isEmpty()) {
                SYNTAX.putOnce(properties, credential, SYNTAX.decode(url.group(credential)));
            }
        }
        String address = driver + "://" + hosts + "/" + database;
        // Only MariaDB's driver does not decode the database's name.
        String jdbcUrl = driver == SqlDriver.MARIADB ? address : driver + "://" + hosts + "/" + encode(database);
        return new SqlDatabase(
                "jdbc:" + jdbcUrl, driver.defaults, properties, own, PostgresSchema.of(options, properties), address);
    }

    /** Reads what follows {@code jdbc:SCHEME:}, and leaves the address to the driver. */
    static SqlDatabase jdbc(String scheme, String rest) {
        Optional<SqlDriver> driver = SqlDriver.ofScheme(scheme);
        // Two of these drivers take "user:password@" for a host and a port, and quote pieces of it in their errors.
        if (driver.isPresent() && BEFORE_HOST.matcher(rest).matches()) {
            return plain(driver.get(), rest);
        }
        if (rest.length() > MAX_LENGTH) {
            throw new UsageException("A store's URL has at most " + MAX_LENGTH + " characters");
        }
        String url = "jdbc:" + scheme + ":" + rest;
        String address = url.replaceFirst("(?s)[?;(].*", "");
        // An @ may end a password that began anywhere before it.
        String shown = !url.contains("@") && !address.contains("=") ? address : "jdbc:" + scheme;
        return driver.isPresent() ? server(driver.get(), url, shown) : unchecked(url, shown);
    }

    private static SqlDatabase server(SqlDriver driver, String url, String shown) {
        String[] parts = url.split("\\?", 2);
        HOST_SETTING.matcher(parts[0]).results().forEach(name -> DriverOptions.checkHostSetting(driver, name.group(1)));
        if (parts[0].matches("(?s).*/[^/]*[;&][^/]*=[^/]*")) {
            throw new UsageException("Write the options as ?NAME=VALUE&NAME=VALUE");
        }
        // Each value is read as its driver would read it.
        Map<String, String> options = SYNTAX.options(
                parts.length == 2 ? parts[1] : "",
                value -> driver == SqlDriver.MARIADB ? value : SYNTAX.decode(value.replace('+', ' ')));
        SemelOptions own = SemelOptions.removeFrom(options);
        Map<String, String> properties = DriverOptions.propertiesOf(driver, options);
        return new SqlDatabase(
                parts[0], driver.defaults, properties, own, PostgresSchema.of(options, properties), shown);
    }

    /** Takes out Semel's options and passes on the rest. H2 itself refuses a setting that it does not know. */
    private static SqlDatabase unchecked(String url, String shown) {
        Map<String, String> options = new LinkedHashMap<>();
        String rest = url;
        for (Matcher own = SEMEL_OPTION.matcher(rest); own.find(); own = SEMEL_OPTION.matcher(rest)) {
            SYNTAX.putOnce(options, own.group(2), own.group(3));
            String separator = own.group(4).equals("&") ? own.group(1) : own.group(4);
            rest = rest.substring(0, own.start()) + separator + rest.substring(own.end());
        }
        if (rest.matches("(?s)[^;]*\\?.*")) {
            throw new UsageException("The options after ? are " + SemelOptions.NAMES + ". Write the driver's after ;");
        }
        return new SqlDatabase(rest, Map.of(), Map.of(), SemelOptions.removeFrom(options), null, shown);
    }

    private static String part(Matcher url, String name) {
        return Objects.requireNonNullElse(url.group(name), "");
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
