package dev.semel.cli.proxy;

import static dev.semel.cli.shell.UsageException.forFlag;

import dev.semel.Semel;
import dev.semel.cli.store.StoreUrl;
import dev.semel.gateway.Admin;
import dev.semel.store.Store;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for the store, and for the {@link Semel} that the gateway is given. */
@SuppressWarnings("NullAway.Init") // Picocli sets the flags.
final class StoreFlags {
    private static final String DEFAULT = " Default: ${DEFAULT-VALUE}";

    @Option(
            names = StoreUrl.FLAG,
            paramLabel = "URL",
            defaultValue = StoreUrl.DEFAULT,
            description = "Where to keep the records." + DEFAULT)
    StoreUrl url;

    @Option(
            names = "--store-timeout",
            paramLabel = "TIME",
            defaultValue = "3s",
            description = "How long the store has to answer." + DEFAULT)
    Duration timeout;

    @Option(
            names = "--namespace",
            paramLabel = "NAME",
            defaultValue = "default",
            description = "Separates services that share a store." + DEFAULT)
    String namespace;

    @Option(
            names = "--lease",
            paramLabel = "TIME",
            defaultValue = "30s",
            description = "How soon a dead gateway's requests fall into doubt." + DEFAULT)
    Duration lease;

    @Option(
            names = "--allow-key-change",
            description = "Start although the settings would hide stored records from their retries, which then run"
                    + " again. For one start only.")
    boolean allowKeyChange;

    Semel semel(Store store, Admin.@Nullable Builder admin) {
        Semel.Builder semel = Semel.builder(store).allowKeyChange(allowKeyChange);
        if (admin != null) {
            semel.listener(admin.listener());
        }
        forFlag("--namespace", () -> semel.namespace(namespace));
        forFlag("--lease", () -> semel.lease(lease));
        forFlag("--store-timeout", () -> semel.storeTimeout(timeout));
        return semel.build();
    }
}
