package dev.semel.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.cli.shell.Misuse;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
    private static final String TABLE_PREFIX = "table-prefix";
    private static final Pattern JDBC_TABLE_PREFIX = Pattern.compile("([?&;])" + TABLE_PREFIX + "=([^&;]*)([&;]?)");
    private static final List<String> SERVERS = List.of("postgresql", "mysql", "mariadb");
    private static final int LONGEST = 8 * 1024;

    private SqlUrl() {}

    /** Reads {@code //user:password@host:port/database?options}. The driver gets all but the address as properties. */
    static SqlServer plain(String driver, String rest) {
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
        Map<String, String> properties = options(part(url, "options"));
        for (String credential : List.of("user", "password")) {
            if (!part(url, credential).isEmpty()) {
                properties.put(credential, decode(url.group(credential)));
            }
        }
        String prefix = Objects.requireNonNullElse(properties.remove(TABLE_PREFIX), SqlServer.DEFAULT_PREFIX);
        String address = driver + "://" + hosts + "/" + database;
        // MariaDB's driver alone does not decode the database's name.
        String jdbcUrl = driver.equals("mariadb") ? address : driver + "://" + hosts + "/" + encode(database);
        return new SqlServer(driver, "jdbc:" + jdbcUrl, properties, prefix, address);
    }

    /** Reads what follows {@code jdbc:DRIVER:}, which is the driver's to understand. */
    static SqlServer jdbc(String driver, String rest) {
        // Two of these drivers take "user:password@" for a host and a port, and quote pieces of it in their errors.
        if (SERVERS.contains(driver) && BEFORE_HOST.matcher(rest).matches()) {
            return plain(driver, rest);
        }
        Matcher prefix = JDBC_TABLE_PREFIX.matcher(rest);
        String tablePrefix = prefix.find() ? prefix.group(2) : SqlServer.DEFAULT_PREFIX;
        String url = "jdbc:" + driver + ":"
                + prefix.replaceFirst(found -> found.group(3).isEmpty() ? "" : "$1");
        String address = url.replaceFirst("(?s)[?;(].*", "");
        // An @ may end a password that began anywhere before it.
        boolean safe = !url.contains("@") && !address.contains("=");
        return new SqlServer(driver, url, Map.of(), tablePrefix, safe ? address : "jdbc:" + driver);
    }

    private static Map<String, String> options(String query) {
        Map<String, String> options = new LinkedHashMap<>();
        for (String option : query.split("&", -1)) {
            String[] pair = option.split("=", 2);
            if (pair.length == 2) {
                // MySQL's tools spell it with a hyphen. Its driver would ignore that, and not insist on TLS.
                options.put(pair[0].equals("ssl-mode") ? "sslMode" : pair[0], decode(pair[1]));
            }
        }
        return options;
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
