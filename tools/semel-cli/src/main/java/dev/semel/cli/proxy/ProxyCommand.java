package dev.semel.cli.proxy;

import dev.semel.Semel;
import dev.semel.cli.config.VariableNames;
import dev.semel.cli.shell.Failure;
import dev.semel.cli.shell.Misuse;
import dev.semel.cli.shell.StopSignal;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.Text;
import dev.semel.cli.store.OpenStore;
import dev.semel.cli.store.StoreUrl;
import dev.semel.gateway.Admin;
import dev.semel.gateway.Gateway;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code semel proxy}. */
@Command(
        name = "proxy",
        description = {
            "Stand in front of an HTTP service, so that retries take effect once.",
            "A request with an Idempotency-Key reaches the service once, and its retries get the first response."
                    + " Everything else passes through. SIGTERM lets running requests finish."
        },
        customSynopsis = "semel proxy (--upstream URL | --config FILE) [OPTIONS]",
        footer = {"%nA TIME reads 500ms, 30s, 5m, 24h or 7d.", StoreUrl.HELP})
public final class ProxyCommand implements Runnable {
    private static final Logger LOG = Logger.getLogger(ProxyCommand.class.getName());

    private final Terminal terminal;

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    CommandSpec spec;

    @Mixin
    ProxyFlags flags = new ProxyFlags();

    @Mixin
    AdminFlags adminFlags = new AdminFlags();

    /** The command, before its flags are read. */
    public ProxyCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        FileFlags fromFile = new FileFlags(spec.commandLine());
        Path file = flags.config;
        terminal.logAs(flags.logFormat);
        ConfigFile.refuseVariables(fromFile, new VariableNames(terminal.environment(), spec.commandLine()));
        try {
            ConfigFile config = file == null ? ConfigFile.none() : ConfigFile.read(file, fromFile, terminal);
            if (!fromFile.isGiven("store")) {
                requireLoopback();
            }
            run(config);
        } catch (Misuse e) {
            throw fromFile.locate(e);
        }
    }

    /** The default file is lost with a container, and a second gateway has its own, so retries would run again. */
    private void requireLoopback() {
        if (!flags.listen.isLoopback()) {
            throw new Misuse("--listen lets other machines reach this gateway, so it needs --store URL: a server that"
                    + " every gateway shares, or for a single gateway sqlite:PATH on a disk that outlives it");
        }
    }

    private void run(ConfigFile config) {
        terminal.logAs(flags.logFormat);
        List<String> routes = rehearse(config);
        Admin.Builder admin = adminFlags.port();
        if (flags.check) {
            terminal.println(Text.escape("Records in %s, namespace %s".formatted(flags.store, flags.namespace)));
            routes.forEach(line -> terminal.println(Text.escape(line)));
            return;
        }
        try (OpenStore open = flags.store.open(flags.storeTimeout);
                Semel semel = flags.semel(open.store(), admin)) {
            serve(config.applyTo(flags.gateway(semel)), semel, admin);
        }
        LOG.info("Stopped");
    }

    /** Tries the settings on a store of no account, so that a wrong one neither waits for a server nor creates a file. */
    private List<String> rehearse(ConfigFile config) {
        try (Store store = MemoryStore.create();
                Semel semel = flags.semel(store, null)) {
            return config.applyTo(flags.gateway(semel)).describe();
        }
    }

    private void serve(Gateway.Builder builder, Semel semel, Admin.@Nullable Builder adminPort) {
        // Before the port opens: from then on, there can be a request to finish.
        StopSignal stop = StopSignal.intercept();
        // The gateway is named twice so that it drains before the admin port closes, and also if that fails to open.
        try (Gateway gateway = start(builder);
                Admin admin = adminPort == null ? null : adminPort.start(semel, gateway);
                gateway) {
            if (flags.store.isInMemory()) {
                LOG.warning("The store is in memory: after a restart, retries of earlier requests will run again");
            }
            terminal.println(Text.escape("Listening on %s, in front of %s, with records in %s"
                    .formatted(gateway.url(), flags.upstream, flags.store)));
            if (admin != null) {
                terminal.println("The console is on " + admin.consoleUrl());
            }
            terminal.flush();
            stop.await();
            LOG.info("Stopping, once the running requests have finished. Ctrl-C stops now, and leaves them in doubt");
        }
    }

    private static Gateway start(Gateway.Builder builder) {
        try {
            return builder.start();
        } catch (IllegalArgumentException e) {
            throw new Misuse(String.valueOf(e.getMessage()));
        } catch (IllegalStateException e) {
            throw new Failure(String.valueOf(e.getMessage()).replace(" allow-key-change", " --allow-key-change"));
        }
    }
}
