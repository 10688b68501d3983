package dev.semel.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.cli.shell.Misuse;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the URL of a SQL server. No refusal quotes any of it, since a slip can put the password anywhere. */
final class SqlUrl {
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

    private static final Pattern STRAY_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");
    private static final Pattern OWN_OPTION =
            Pattern.compile("([?&;])(" + String.join("|", SemelOptions.NAMES) + ")=([^&;]*)([&;]?)");
    private static final Pattern HOST_SETTING = Pattern.compile("[(,]\\s*([\\w.-]+)\\s*=");
    private static final List<String> SERVERS = List.of("postgresql", "mysql", "mariadb");
    private static final int LONGEST = 8 * 1024;

    private SqlUrl() {}

    /** Reads {@code //user:password@host:port/database?options}. The driver gets all but the address as properties. */
    static SqlDatabase plain(String driver, String rest) {
        Matcher url = PLAIN.matcher(rest);
        if (rest.length() > LONGEST || !url.matches()) {
            throw new Misuse("Write it as " + driver + "://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE");
        }
        String hosts = url.group("hosts");
        if (PORT.matcher(hosts)
                .results()
                .map(port -> Integer.parseInt(port.group(1)))
                .anyMatch(SqlUrl::isNoPort)) {
            throw new Misuse("A port is 1 to 65535");
        }
        String database = decode(part(url, "database"));
        if (database.isEmpty()) {
            throw new Misuse("Name the database, as in " + driver + "://USER:PASSWORD@HOST:PORT/DATABASE");
        }
        Map<String, String> options = options(part(url, "options"), SqlUrl::decode);
        SemelOptions own = SemelOptions.removeFrom(options);
        Map<String, String> properties = DriverOptions.propertiesOf(driver, options);
        for (String credential : List.of("user", "password")) {
            if (!part(url, credential).isEmpty()) {
                putOnce(properties, credential, decode(url.group(credential)));
            }
        }
        String address = driver + "://" + hosts + "/" + database;
        // MariaDB's driver alone does not decode the database's name.
        String jdbcUrl = driver.equals("mariadb") ? address : driver + "://" + hosts + "/" + encode(database);
        return new SqlDatabase(
                driver, "jdbc:" + jdbcUrl, properties, own, PostgresSchema.of(options, properties), address);
    }

    /** Reads what follows {@code jdbc:DRIVER:}, whose address is the driver's to understand. */
    static SqlDatabase jdbc(String driver, String rest) {
        // Two of these drivers take "user:password@" for a host and a port, and quote pieces of it in their errors.
        if (SERVERS.contains(driver) && BEFORE_HOST.matcher(rest).matches()) {
            return plain(driver, rest);
        }
        if (rest.length() > LONGEST) {
            throw new Misuse("A store's URL has at most " + LONGEST + " characters");
        }
        String url = "jdbc:" + driver + ":" + rest;
        String address = url.replaceFirst("(?s)[?;(].*", "");
        // An @ may end a password that began anywhere before it.
        String shown = !url.contains("@") && !address.contains("=") ? address : "jdbc:" + driver;
        return SERVERS.contains(driver) ? server(driver, url, shown) : embedded(driver, url, shown);
    }

    private static SqlDatabase server(String driver, String url, String shown) {
        String[] parts = url.split("\\?", 2);
        HOST_SETTING.matcher(parts[0]).results().forEach(name -> DriverOptions.checkHostSetting(driver, name.group(1)));
        if (parts[0].matches("(?s).*/[^/]*[;&][^/]*=[^/]*")) {
            throw new Misuse("Write the options as ?NAME=VALUE&NAME=VALUE");
        }
        // Each value is read as its driver would read it.
        Map<String, String> options = options(
                parts.length == 2 ? parts[1] : "",
                value -> driver.equals("mariadb") ? value : decode(value.replace('+', ' ')));
        SemelOptions own = SemelOptions.removeFrom(options);
        Map<String, String> properties = DriverOptions.propertiesOf(driver, options);
        return new SqlDatabase(driver, parts[0], properties, own, PostgresSchema.of(options, properties), shown);
    }

    /** H2 refuses by itself a setting that it does not know. */
    private static SqlDatabase embedded(String driver, String url, String shown) {
        Map<String, String> options = new LinkedHashMap<>();
        String rest = url;
        for (Matcher own = OWN_OPTION.matcher(rest); own.find(); own = OWN_OPTION.matcher(rest)) {
            putOnce(options, own.group(2), own.group(3));
            String separator = own.group(4).equals("&") ? own.group(1) : own.group(4);
            rest = rest.substring(0, own.start()) + separator + rest.substring(own.end());
        }
        if (rest.matches("(?s)[^;]*\\?.*")) {
            throw new Misuse(
                    "The options after ? are " + String.join(", ", SemelOptions.NAMES) + ". Write H2's after ;");
        }
        return new SqlDatabase(driver, rest, Map.of(), SemelOptions.removeFrom(options), null, shown);
    }

    /** Reads {@code NAME=VALUE&...}, in order. */
    static Map<String, String> options(String query, UnaryOperator<String> decoder) {
        Map<String, String> options = new LinkedHashMap<>();
        for (String option : query.split("&", -1)) {
            String[] pair = option.split("=", 2);
            if (pair.length == 2) {
                putOnce(options, pair[0], decoder.apply(pair[1]));
            } else if (!option.isEmpty()) {
                throw new Misuse("Write each option as NAME=VALUE");
            }
        }
        return options;
    }

    private static void putOnce(Map<String, String> options, String name, String value) {
        String earlier = options.put(name, value);
        if (earlier != null && !earlier.equals(value)) {
            throw new Misuse("An option, the user or the password is given twice. Take one out");
        }
    }

    private static boolean isNoPort(int port) {
        return port < 1 || port > 65_535;
    }

    private static String part(Matcher url, String name) {
        return Objects.requireNonNullElse(url.group(name), "");
    }

    private static String decode(String text) {
        if (STRAY_PERCENT.matcher(text).find()) {
            throw new Misuse("Write a % that starts no escape as %25");
        }
        return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
