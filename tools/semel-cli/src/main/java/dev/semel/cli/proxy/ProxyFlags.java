package dev.semel.cli.proxy;

import static dev.semel.cli.shell.Misuse.blaming;

import dev.semel.Semel;
import dev.semel.cli.shell.Address;
import dev.semel.cli.shell.LogFormat;
import dev.semel.cli.shell.Misuse;
import dev.semel.cli.shell.Text;
import dev.semel.cli.shell.Values;
import dev.semel.cli.store.StoreUrl;
import dev.semel.gateway.Admin;
import dev.semel.gateway.Gateway;
import dev.semel.gateway.OnDoubt;
import dev.semel.http.HttpRules;
import dev.semel.store.Store;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** The gateway's settings as flags. The libraries know each valid range; this class knows which flag to blame. */
@SuppressWarnings("NullAway.Init") // Picocli sets the flags.
final class ProxyFlags {
    private static final String DEFAULT = " Default: ${DEFAULT-VALUE}";

    @Option(names = "--upstream", paramLabel = "URL", description = "The service, such as http://127.0.0.1:3000.")
    @Nullable
    URI upstream;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "A YAML file of routes and settings. Flags overrule it.")
    @Nullable
    Path config;

    @Option(names = "--check", description = "Check the settings, show what each route would do, and exit.")
    boolean check;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            defaultValue = "127.0.0.1:8080",
            description = "Where to listen. Port 0 takes any free one." + DEFAULT)
    Address listen;

    @Option(
            names = StoreUrl.FLAG,
            paramLabel = "URL",
            defaultValue = StoreUrl.DEFAULT,
            description = "Where to keep the records." + DEFAULT)
    StoreUrl store;

    @Option(
            names = "--namespace",
            paramLabel = "NAME",
            defaultValue = "default",
            description = "Separates services that share a store." + DEFAULT)
    String namespace;

    @Option(names = "--require-key", description = "Refuse a POST or PATCH that has no key.")
    boolean requireKey;

    @Option(
            names = "--key-header",
            paramLabel = "NAME",
            defaultValue = "Idempotency-Key",
            description = "The header that carries the key." + DEFAULT)
    String keyHeader;

    @Option(
            names = "--caller-header",
            paramLabel = "NAME",
            description = "Give each value of this header its own keys. Without it, a key answers only the credential"
                    + " that first used it.")
    @Nullable
    String callerHeader;

    @Option(
            names = "--credential-headers",
            paramLabel = "NAME",
            split = ",",
            description = "The headers by which the service knows its callers and tenants.%nDefault: all, except those"
                    + " that are known to change between tries")
    @Nullable
    List<String> credentialHeaders;

    @Option(
            names = "--credential-cookies",
            paramLabel = "NAME",
            split = ",",
            description = "The cookies by which the service knows its callers. Then no others count, and only the"
                    + " --credential-headers, or else Authorization and X-API-Key.")
    @Nullable
    List<String> credentialCookies;

    @Option(
            names = "--allow-key-change",
            description = "Start although the settings would hide stored records from their retries, which then run"
                    + " again. For one start only.")
    boolean allowKeyChange;

    @Option(
            names = "--retention",
            paramLabel = "TIME",
            defaultValue = "24h",
            description = "How long a response is replayed." + DEFAULT)
    Duration retention;

    @Option(
            names = "--wait",
            paramLabel = "TIME",
            defaultValue = "0s",
            description = "How long a duplicate waits for the first request to end." + DEFAULT)
    Duration duplicateWait;

    @Option(
            names = "--upstream-timeout",
            paramLabel = "TIME",
            defaultValue = "60s",
            description = "How long the service has to answer." + DEFAULT)
    Duration upstreamTimeout;

    @Option(
            names = "--lease",
            paramLabel = "TIME",
            defaultValue = "30s",
            description = "How soon a dead gateway's requests fall into doubt." + DEFAULT)
    Duration lease;

    @Option(
            names = "--on-doubt",
            paramLabel = "POLICY",
            converter = Policies.class,
            description = "For a retry of a request in doubt: hold, ask or rerun."
                    + "%nDefault: ask if there is a resolver, else hold")
    @Nullable
    OnDoubt onDoubt;

    @Option(names = "--resolver", paramLabel = "URL", description = "Says what became of a request in doubt.")
    @Nullable
    URI resolver;

    @Option(
            names = "--settle",
            paramLabel = "TIME",
            defaultValue = "30s",
            description = "How long a request in doubt may still take effect." + DEFAULT)
    Duration settle;

    @Option(
            names = "--store-timeout",
            paramLabel = "TIME",
            defaultValue = "3s",
            description = "How long the store has to answer." + DEFAULT)
    Duration storeTimeout;

    @Option(
            names = "--log-format",
            paramLabel = "FORMAT",
            defaultValue = "text",
            description = "Write logs as text or json." + DEFAULT)
    LogFormat logFormat;

    Semel semel(Store records, Admin.@Nullable Builder admin) {
        Semel.Builder semel = Semel.builder(records).allowKeyChange(allowKeyChange);
        if (admin != null) {
            semel.listener(admin.listener());
        }
        blaming("--namespace", () -> semel.namespace(namespace));
        blaming("--lease", () -> semel.lease(lease));
        blaming("--store-timeout", () -> semel.storeTimeout(storeTimeout));
        return semel.build();
    }

    Gateway.Builder gateway(Semel semel) {
        URI service = upstream;
        if (service == null) {
            throw new Misuse("--upstream URL is needed, or upstream at the top of the --config file");
        }
        Gateway.Builder gateway = blaming("--upstream", () -> Gateway.builder(semel, service));
        blaming("--listen", () -> gateway.listen(listen.host(), listen.port()));
        blaming("--upstream-timeout", () -> gateway.upstreamTimeout(upstreamTimeout));
        blaming("--settle", () -> gateway.settle(settle));
        blaming("--retention", () -> gateway.retention(retention));
        blaming("--wait", () -> gateway.waitFor(duplicateWait));
        URI url = resolver;
        if (url != null) {
            blaming("--resolver", () -> gateway.resolver(url));
        }
        return gateway.rules(rules()).onDoubt(policy());
    }

    private HttpRules rules() {
        HttpRules.Builder rules = HttpRules.builder().requireKey(requireKey);
        blaming("--key-header", () -> rules.keyHeader(keyHeader.strip()));
        String caller = callerHeader;
        if (caller != null) {
            blaming("--caller-header", () -> RouteEntries.callerHeader(rules, caller.strip()));
        }
        List<String> credentials = credentialHeaders;
        if (credentials != null) {
            String[] names = credentials.stream().map(String::strip).toArray(String[]::new);
            blaming("--credential-headers", () -> rules.credentialHeaders(names));
        }
        List<String> cookies = credentialCookies;
        if (cookies != null) {
            String[] names = cookies.stream().map(String::strip).toArray(String[]::new);
            blaming("--credential-cookies", () -> rules.credentialCookies(names));
        }
        return blaming("--key-header and --caller-header", rules::build);
    }

    private OnDoubt policy() {
        if (onDoubt == null) {
            return resolver == null ? OnDoubt.HOLD : OnDoubt.ASK;
        }
        if (onDoubt == OnDoubt.ASK && resolver == null) {
            throw new Misuse("--on-doubt ask needs --resolver URL, the one to ask");
        }
        if (onDoubt != OnDoubt.ASK && resolver != null) {
            throw new Misuse("--on-doubt " + Text.word(onDoubt) + " never asks the --resolver. Drop one of the two");
        }
        return onDoubt;
    }

    static final class Policies implements ITypeConverter<OnDoubt> {
        @Override
        public OnDoubt convert(String name) {
            return Values.choice(name, List.of(OnDoubt.values()));
        }
    }
}
