package dev.semel.redis;

import dev.semel.internal.DurationText;
import dev.semel.internal.UrlSyntax;
import dev.semel.redis.internal.routing.ClusterTopology;
import dev.semel.redis.internal.routing.SentinelTopology;
import dev.semel.redis.internal.routing.Topology;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a store URL. The parsers of the JDK and Lettuce quote a malformed URL in their errors, password and all; this
 * one quotes no part of it, since a typing mistake can put the password anywhere.
 */
final class RedisUrl {
    private static final Pattern URL = Pattern.compile(
            "(?i)redis(?<tls>s)?(?:-(?<kind>cluster|sentinel))?://(?:(?<credentials>.*)@)?(?<hosts>[^/?#]*)"
                    + "(?:/(?<database>[^?#]*))?(?:\\?(?<query>[^#]*))?(?:#(?<primary>.+))?");
    private static final Pattern HOST =
            Pattern.compile("(?:\\[(?<ipv6>[0-9a-fA-F:.]+)]|(?<name>[\\w.-]+))(?::(?<port>\\d{1,5}))?");
    private static final UrlSyntax SYNTAX = new UrlSyntax(RedisUrl::invalid);
    private static final String SENTINEL_PASSWORD = "sentinel-password";

    private final Matcher url;
    private final boolean tls;
    private final String kind;
    private final Map<String, String> options;
    private final @Nullable String sentinelPassword;

    private RedisUrl(Matcher url) {
        this.url = url;
        tls = url.group("tls") != null;
        kind = part("kind").toLowerCase(Locale.ROOT);
        options = SYNTAX.options(part("query"), SYNTAX::decode);
        sentinelPassword = kind.equals("sentinel") ? options.remove(SENTINEL_PASSWORD) : null;
    }

    static RedisUrl of(String text) {
        Matcher url = URL.matcher(text.strip());
        if (!url.matches()) {
            throw invalid("it must start with redis://, redis-cluster:// or redis-sentinel:// (rediss for TLS)");
        }
        return new RedisUrl(url);
    }

    /** Sets what the URL's options say. */
    RedisStore.Builder preset(RedisStore.Builder builder) {
        options.forEach((name, value) -> apply(name, value, builder));
        return builder;
    }

    Topology topology() {
        if (part("credentials").contains(SENTINEL_PASSWORD + "=")) {
            throw invalid("write an @ in " + SENTINEL_PASSWORD + " as %40");
        }
        if (sentinelPassword != null && part("primary").contains("#")) {
            throw invalid("write a # in " + SENTINEL_PASSWORD + " as %23");
        }
        if (kind.equals("sentinel") == part("primary").isEmpty()) {
            throw invalid("a redis-sentinel:// URL, and no other, ends in # and the name of the primary");
        }
        if (kind.equals("sentinel")) {
            return new SentinelTopology(sentinelUri());
        }
        List<RedisURI> uris = hosts(RedisURI.DEFAULT_REDIS_PORT).stream()
                .map(this::withSettings)
                .toList();
        if (kind.equals("cluster")) {
            return new ClusterTopology(uris);
        }
        if (uris.size() > 1) {
            throw invalid("several hosts need redis-cluster:// or redis-sentinel://");
        }
        return new Topology.Single(uris.get(0));
    }

    private RedisURI sentinelUri() {
        RedisURI.Builder uri = RedisURI.builder().withSentinelMasterId(SYNTAX.decode(part("primary")));
        for (RedisURI.Builder sentinel : hosts(RedisURI.DEFAULT_SENTINEL_PORT)) {
            if (sentinelPassword != null) {
                sentinel.withPassword(sentinelPassword.toCharArray());
            }
            uri.withSentinel(sentinel.withSsl(tls).build());
        }
        return withSettings(uri);
    }

    private List<RedisURI.Builder> hosts(int defaultPort) {
        List<RedisURI.Builder> hosts = new ArrayList<>();
        for (String text : part("hosts").split(",", -1)) {
            Matcher host = HOST.matcher(text.strip());
            if (!host.matches()) {
                throw invalid("a server must be written as HOST or HOST:PORT");
            }
            int port = host.group("port") == null ? defaultPort : SYNTAX.port(host.group("port"));
            hosts.add(RedisURI.Builder.redis(host.group(host.group("name") == null ? "ipv6" : "name"), port));
        }
        return hosts;
    }

    private RedisURI withSettings(RedisURI.Builder uri) {
        String credentials = part("credentials");
        int colon = credentials.indexOf(':');
        char[] password = SYNTAX.decode(credentials.substring(colon + 1)).toCharArray();
        if (colon > 0) {
            uri.withAuthentication(SYNTAX.decode(credentials.substring(0, colon)), password);
        } else if (password.length > 0) {
            uri.withPassword(password);
        }
        if (!part("database").isEmpty()) {
            uri.withDatabase(number("the database", part("database")));
        }
        return uri.withSsl(tls).build();
    }

    private void apply(String name, String value, RedisStore.Builder builder) {
        switch (name) {
            case "prefix" -> builder.keyPrefix(value);
            case "replicas" -> builder.waitForReplicas(number(name, value));
            case "timeout" -> builder.timeout(duration(value));
            case "allow-loss" -> builder.allowLoss(SYNTAX.flag(name, value));
            case "assume-durable" -> builder.assumeDurable(SYNTAX.flag(name, value));
            case "allow-eviction" -> builder.allowEviction(SYNTAX.flag(name, value));
            case "ca-file" -> builder.clientOptions(trusting(new File(value)));
            default ->
                throw invalid("its options are prefix, replicas, timeout, allow-loss, assume-durable, allow-eviction,"
                        + " ca-file and, with Sentinel, "
                        + SENTINEL_PASSWORD);
        }
    }

    private ClientOptions trusting(File certificates) {
        if (!tls) {
            throw invalid("ca-file needs TLS, so start the URL with rediss");
        }
        if (!certificates.isFile() || !certificates.canRead()) {
            throw invalid("ca-file is not a readable file");
        }
        return ClientOptions.builder()
                .sslOptions(SslOptions.builder().trustManager(certificates).build())
                .build();
    }

    private String part(String name) {
        String part = url.group(name);
        return part == null ? "" : part;
    }

    private static int number(String what, String text) {
        if (!text.matches("\\d{1,9}")) {
            throw invalid(what + " must be a number");
        }
        return Integer.parseInt(text);
    }

    private static Duration duration(String text) {
        return DurationText.parse(text).orElseThrow(() -> invalid("timeout must read like 500ms or 3s"));
    }

    private static IllegalArgumentException invalid(String advice) {
        return new IllegalArgumentException("The Redis URL is not valid: " + advice);
    }
}
