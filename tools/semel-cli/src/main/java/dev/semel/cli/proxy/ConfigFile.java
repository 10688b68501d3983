package dev.semel.cli.proxy;

import static dev.semel.cli.proxy.RouteEntries.use;
import static dev.semel.cli.shell.Values.duration;

import dev.semel.cli.config.ConfigEntry;
import dev.semel.cli.config.ConfigSection;
import dev.semel.cli.config.Numbers;
import dev.semel.cli.config.VariableNames;
import dev.semel.cli.shell.Misuse;
import dev.semel.cli.shell.Terminal;
import dev.semel.gateway.Gateway;
import dev.semel.internal.Causes;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** The file of {@code --config}, apart from the settings that are also flags. */
final class ConfigFile {
    private static final String ROUTES = "routes";
    private static final String CERTIFICATE = "tls-certificate";
    private static final String KEY = "tls-key";
    private static final String TRUST = "trust";
    private static final String BUDGET = "buffer-budget";

    private static final Map<String, BiConsumer<Gateway.Builder, String>> LIMITS = Map.of(
            "client-timeout",
            (gateway, text) -> gateway.clientTimeout(duration(text)),
            "keep-alive",
            (gateway, text) -> gateway.keepAlive(duration(text)),
            "drain-timeout",
            (gateway, text) -> gateway.drainTimeout(duration(text)),
            "max-connections",
            (gateway, text) -> gateway.maxConnections(Numbers.count(text)),
            BUDGET,
            (gateway, text) -> gateway.bufferBudget(Numbers.size(text)));

    private final Path file;
    private final ConfigSection top;
    private final List<ConfigSection> routes;

    private ConfigFile(Path file, ConfigSection top) {
        this.file = file;
        this.top = top;
        this.routes = top.get(ROUTES).map(ConfigEntry::sections).orElse(List.of());
    }

    /** Stands in when there is no file. */
    static ConfigFile none() {
        return new ConfigFile(Path.of(""), ConfigSection.empty());
    }

    /** Only flags have variables. One for another setting would be ignored, and might leave TLS off. */
    static void refuseVariables(FileFlags flags, VariableNames variables) {
        Set<String> names = ownNames();
        names.addAll(RouteEntries.OWN);
        // SEMEL_PATH is more likely to say where Semel is installed.
        names.remove("path");
        names.removeAll(flags.names());
        variables.refuseNearMisses(names, name -> false, name -> "put " + name + " in the --config file");
    }

    private static Set<String> ownNames() {
        Set<String> names = new HashSet<>(List.of(ROUTES, CERTIFICATE, KEY, TRUST));
        names.addAll(LIMITS.keySet());
        names.addAll(RouteEntries.INHERITED.keySet());
        return names;
    }

    /** Reads the file, checks its names, and hands the flags theirs. */
    static ConfigFile read(Path file, FileFlags flags, Terminal terminal) {
        Set<String> topNames = ownNames();
        topNames.addAll(flags.names());
        Set<String> routeNames = new HashSet<>(RouteEntries.OWN);
        routeNames.addAll(RouteEntries.INHERITED.keySet());

        ConfigSection top = ConfigSection.read(file);
        top.allowOnly(topNames, routeNames, "belongs in one of the routes");
        ConfigFile config = new ConfigFile(file, top);
        config.routes.forEach(
                route -> route.allowOnly(routeNames, topNames, "belongs at the top of the file, not in a route"));
        flags.takeFrom(top, terminal);
        return config;
    }

    /** Checks the gateway after each step, so that a contradiction is blamed on the lines that brought it. */
    Gateway.Builder applyTo(Gateway.Builder gateway) {
        LIMITS.forEach((name, limit) -> use(top, name, it -> limit.accept(gateway, it.text())));
        applyTls(gateway);
        RouteEntries.apply(top, gateway);
        Optional<ConfigEntry> size = top.get(BUDGET).or(() -> top.get("max-request-size"));
        complaintOf(gateway).ifPresent(why -> {
            throw size.map(setting -> setting.refusal(why)).orElseGet(() -> new Misuse(why));
        });
        for (ConfigSection route : routes) {
            route.get("path")
                    .orElseThrow(() -> route.refusal("This route needs a path, such as path: /payments/**"))
                    .use(path -> gateway.route(path.text(), builder -> RouteEntries.applyToRoute(route, builder)));
            complaintOf(gateway).ifPresent(why -> {
                throw route.refusal(why);
            });
        }
        return gateway;
    }

    private void applyTls(Gateway.Builder gateway) {
        use(top, TRUST, it -> gateway.trust(beside(it)));
        Optional<ConfigEntry> certificate = top.get(CERTIFICATE);
        Optional<ConfigEntry> key = top.get(KEY);
        if (certificate.isPresent() != key.isPresent()) {
            throw certificate.or(() -> key).orElseThrow().refusal("Give both " + CERTIFICATE + " and " + KEY);
        }
        key.ifPresent(it -> it.use(this::beside));
        certificate.ifPresent(chain -> chain.use(it -> gateway.tls(beside(it), beside(key.orElseThrow()))));
    }

    private Path beside(ConfigEntry name) {
        try {
            return file.resolveSibling(name.text());
        } catch (InvalidPathException e) {
            throw new Misuse("Give the name of a PEM file");
        }
    }

    /** Without the route's path, which the line stands for and which may hold a token. */
    private static Optional<String> complaintOf(Gateway.Builder gateway) {
        try {
            gateway.describe();
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.of(String.valueOf(Causes.causeOrSelf(e).getMessage()));
        }
    }
}
