package dev.semel.cli.proxy;

import static dev.semel.gateway.internal.config.SettingTable.BUFFER_BUDGET;
import static dev.semel.gateway.internal.config.SettingTable.CALLER_HEADER;
import static dev.semel.gateway.internal.config.SettingTable.CREDENTIAL_COOKIES;
import static dev.semel.gateway.internal.config.SettingTable.CREDENTIAL_HEADERS;
import static dev.semel.gateway.internal.config.SettingTable.KEY_HEADER;
import static dev.semel.gateway.internal.config.SettingTable.KEY_POINTER;
import static dev.semel.gateway.internal.config.SettingTable.LISTEN;
import static dev.semel.gateway.internal.config.SettingTable.MAX_REQUEST_SIZE;
import static dev.semel.gateway.internal.config.SettingTable.ON_DOUBT;
import static dev.semel.gateway.internal.config.SettingTable.RESOLVER;
import static dev.semel.gateway.internal.config.SettingTable.RESOLVER_HEADER;
import static dev.semel.gateway.internal.config.SettingTable.RESOLVER_SWEEP;
import static dev.semel.gateway.internal.config.SettingTable.TLS_CERTIFICATE;
import static dev.semel.gateway.internal.config.SettingTable.TLS_KEY;
import static dev.semel.gateway.internal.config.SettingTable.UPSTREAM;

import dev.semel.Semel;
import dev.semel.cli.config.ConfigEntry;
import dev.semel.cli.config.ConfigSection;
import dev.semel.cli.config.VariableNames;
import dev.semel.cli.shell.FlagValues;
import dev.semel.cli.shell.ListenAddress;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.UsageException;
import dev.semel.gateway.Gateway;
import dev.semel.gateway.OnDoubt;
import dev.semel.gateway.RouteBuilder;
import dev.semel.gateway.RouteSettings;
import dev.semel.gateway.internal.config.Setting;
import dev.semel.gateway.internal.config.Setting.Scope;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.http.HttpRules;
import dev.semel.internal.Causes;
import dev.semel.internal.Text;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Builds a gateway from flags, variables and the file, by the {@link SettingTable}. It names a setting only to report a
 * contradiction between two of them at the right flag or line.
 */
record ProxyConfig(ConfigSection top, List<ConfigSection> routes) {
    private static final String ROUTES = "routes";
    private static final String PATH = "path";
    private static final List<Setting<?>> TOP_SETTINGS = SettingTable.rows(Scope.GATEWAY, Scope.INHERITED);
    private static final List<Setting<?>> ROUTE_SETTINGS = SettingTable.rows(Scope.INHERITED, Scope.ROUTE);

    /** These are applied after the routes, because only a route may have a resolver. */
    private static final List<Setting<?>> FOR_ANY_RESOLVER = List.of(RESOLVER_HEADER, RESOLVER_SWEEP);

    /** Only flags have variables. A variable for another setting would be ignored, and might leave TLS off. */
    static void refuseVariablesWithoutFlags(FlagMerger flags, VariableNames variables) {
        Set<String> names = namesOf(SettingTable.rows(Scope.values()));
        names.add(ROUTES);
        flags.names().forEach(names::remove);
        variables.refuseNearMisses(names, name -> false, name -> "put " + name + " in the --config file");
    }

    /** Reads the file, if there is one, checks its names, and merges it with the flags. */
    static ProxyConfig read(@Nullable Path file, FlagMerger flags, Terminal terminal) {
        Set<String> topNames = namesOf(TOP_SETTINGS);
        topNames.addAll(flags.names());
        topNames.add(ROUTES);
        Set<String> routeNames = namesOf(ROUTE_SETTINGS);
        routeNames.add(PATH);
        ConfigSection top = file == null ? ConfigSection.empty() : ConfigSection.read(file);
        top.allowOnly(topNames, routeNames, "belongs in one of the routes");
        List<ConfigSection> routes = top.get(ROUTES).map(ConfigEntry::sections).orElse(List.of());
        routes.forEach(
                route -> route.allowOnly(routeNames, topNames, "belongs at the top of the file, not in a route"));
        flags.merge(top, namesOf(TOP_SETTINGS), terminal);
        return new ProxyConfig(top, routes);
    }

    ConfigEntry upstream() {
        return top.get(UPSTREAM.name())
                .orElseThrow(() ->
                        new UsageException("--upstream URL is needed, or upstream at the top of the --config file"));
    }

    /** The default store is a file. It is lost with a container and not shared, so retries would run again. */
    void requireLoopback() {
        top.get(LISTEN.name()).ifPresent(listen -> {
            if (!listen.read(entry -> ListenAddress.parse(entry.text())).isLoopback()) {
                throw listen.error(
                        listen.label() + " lets other machines reach this gateway, so it needs --store URL: a"
                                + " server that every gateway shares, or for a single gateway"
                                + " sqlite:PATH on a disk that outlives it");
            }
        });
    }

    /** Checks the gateway after each step, so that a contradiction is reported at the lines that caused it. */
    Gateway.Builder gateway(Semel semel) {
        Gateway.Builder gateway = upstream().read(entry -> Gateway.builder(semel, FlagValues.url(entry.text())));
        requireBothTlsFiles();
        apply(
                top,
                TOP_SETTINGS.stream()
                        .filter(row -> !FOR_ANY_RESOLVER.contains(row))
                        .toList(),
                gateway);
        top.get(ON_DOUBT.name()).ifPresent(this::requireMatchingResolver);
        Optional<ConfigEntry> size = top.get(BUFFER_BUDGET.name()).or(() -> top.get(MAX_REQUEST_SIZE.name()));
        check(gateway, message -> size.map(entry -> entry.error(message)).orElse(new UsageException(message)));
        for (ConfigSection route : routes) {
            route.get(PATH)
                    .orElseThrow(() -> route.error("This route needs a path, such as path: /payments/**"))
                    .read(path -> gateway.route(path.text(), builder -> applyToRoute(route, builder)));
            check(gateway, route::error);
        }
        for (Setting<?> setting : FOR_ANY_RESOLVER) {
            apply(top, List.of(setting), gateway);
            top.get(setting.name()).ifPresent(entry -> check(gateway, entry::error));
        }
        return gateway;
    }

    private static void apply(ConfigSection section, List<Setting<?>> settings, RouteSettings<?> builder) {
        settings.forEach(
                setting -> section.use(setting, input -> setting.reader().accept(builder, input)));
    }

    private static void applyToRoute(ConfigSection section, RouteBuilder route) {
        Optional<ConfigEntry> keyHeader = section.get(KEY_HEADER.name());
        if (keyHeader.isPresent() && section.get(KEY_POINTER.name()).isPresent()) {
            throw keyHeader.get().error("The key comes from key-header or from key-pointer. Keep one");
        }
        boolean ownCallerHeader = section.get(CALLER_HEADER.name()).isPresent();
        if (ownCallerHeader) {
            // The route may then use the inherited caller header as its key header.
            route.rules(HttpRules.Builder::noCallerHeader);
        }
        apply(section, ROUTE_SETTINGS, route);
        if (!ownCallerHeader) {
            section.use(CREDENTIAL_HEADERS, input -> route.rules(ProxyConfig::requireNoCallerHeader));
            section.use(CREDENTIAL_COOKIES, input -> route.rules(ProxyConfig::requireNoCallerHeader));
        }
    }

    private static void requireNoCallerHeader(HttpRules.Builder rules) {
        if (rules.build().callerHeader().isPresent()) {
            throw new UsageException("The inherited caller-header replaces the credential check. Give this route"
                    + " caller-header: none, or repeat the header's name to keep it");
        }
    }

    private void requireBothTlsFiles() {
        Optional<ConfigEntry> certificate = top.get(TLS_CERTIFICATE.name());
        Optional<ConfigEntry> key = top.get(TLS_KEY.name());
        if (certificate.isPresent() != key.isPresent()) {
            throw certificate.or(() -> key).orElseThrow().error("Give both tls-certificate and tls-key");
        }
    }

    private void requireMatchingResolver(ConfigEntry onDoubt) {
        OnDoubt policy = FlagValues.choice(onDoubt.text(), List.of(OnDoubt.values()));
        Optional<ConfigEntry> resolver = top.get(RESOLVER.name());
        if (policy == OnDoubt.ASK && resolver.isEmpty()) {
            throw onDoubt.error(onDoubt.label() + " ask needs --resolver URL, the one to ask");
        }
        if (policy != OnDoubt.ASK && resolver.isPresent()) {
            throw onDoubt.error("%s %s never asks the %s. Drop one of the two"
                    .formatted(
                            onDoubt.label(),
                            Text.kebabCase(policy),
                            resolver.get().label()));
        }
    }

    /** The message leaves out the route's path, which may hold a token. The line identifies the route. */
    private static void check(Gateway.Builder gateway, Function<String, UsageException> error) {
        try {
            gateway.describe();
        } catch (IllegalArgumentException e) {
            throw error.apply(String.valueOf(Causes.causeOrSelf(e).getMessage()));
        }
    }

    private static Set<String> namesOf(List<Setting<?>> settings) {
        return settings.stream().map(Setting::name).collect(Collectors.toCollection(HashSet::new));
    }
}
