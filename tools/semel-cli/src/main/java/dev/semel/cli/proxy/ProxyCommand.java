package dev.semel.cli.proxy;

import dev.semel.Semel;
import dev.semel.cli.config.VariableNames;
import dev.semel.cli.shell.CommandFailedException;
import dev.semel.cli.shell.LogFormat;
import dev.semel.cli.shell.StopSignal;
import dev.semel.cli.shell.Terminal;
import dev.semel.cli.shell.UsageException;
import dev.semel.cli.store.OpenStore;
import dev.semel.cli.store.StoreUrl;
import dev.semel.gateway.Admin;
import dev.semel.gateway.Gateway;
import dev.semel.gateway.internal.config.ConfigDescription;
import dev.semel.gateway.internal.config.Setting;
import dev.semel.gateway.internal.config.Setting.Scope;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.internal.Text;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code semel proxy}. The gateway's own settings are not declared here, but in the {@link SettingTable}. */
@Command(
        name = "proxy",
        description = {
            "Run a reverse proxy in front of an HTTP service, so that retries take effect once.",
            "A request with an Idempotency-Key reaches the service once, and its retries get the first response."
                    + " Everything else passes through. SIGTERM lets running requests finish."
        },
        customSynopsis = "semel proxy (--upstream URL | --config FILE) [OPTIONS]",
        footer = {"%nA TIME reads 500ms, 30s, 5m, 24h or 7d.", StoreUrl.HELP})
public final class ProxyCommand implements Runnable {
    private static final Logger LOG = Logger.getLogger(ProxyCommand.class.getName());

    private final Terminal terminal;
    private final StoreFlags store = new StoreFlags();
    private final AdminFlags adminFlags = new AdminFlags();

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    CommandSpec spec;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "A YAML file of routes and settings. Flags overrule it.")
    @Nullable
    Path file;

    @Option(names = "--check", description = "Check the settings, show what each route would do, and exit.")
    boolean check;

    @Option(
            names = "--log-format",
            paramLabel = "FORMAT",
            defaultValue = "text",
            description = "Write logs as text or json. Default: ${DEFAULT-VALUE}")
    LogFormat logFormat = LogFormat.TEXT;

    private ProxyCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Returns the command, with a flag for each row of the {@link SettingTable} that has one. */
    public static CommandLine commandLine(Terminal terminal) {
        ProxyCommand proxy = new ProxyCommand(terminal);
        CommandLine command = new CommandLine(proxy);
        for (Setting<?> setting : SettingTable.rows(Scope.GATEWAY, Scope.INHERITED)) {
            Setting.Flag flag = setting.flag();
            if (flag != null) {
                Object value = flag.type() == String.class ? setting.defaultValue() : null;
                command.getCommandSpec()
                        .addOption(OptionSpec.builder("--" + setting.name())
                                .type(flag.type())
                                .splitRegex(flag.separator())
                                .paramLabel(flag.label())
                                .description(flag.help()
                                        + (value == null ? "" : " Default: " + ConfigDescription.text(value)))
                                .build());
            }
        }
        return command.addMixin("store", proxy.store).addMixin("admin", proxy.adminFlags);
    }

    @Override
    public void run() {
        FlagMerger flags = new FlagMerger(spec.commandLine());
        terminal.setLogFormat(logFormat);
        ProxyConfig.refuseVariablesWithoutFlags(flags, new VariableNames(terminal.environment(), spec.commandLine()));
        try {
            ProxyConfig config = ProxyConfig.read(file, flags, terminal);
            terminal.setLogFormat(logFormat);
            if (!flags.isGiven("store")) {
                config.requireLoopback();
            }
            run(config);
        } catch (UsageException e) {
            throw flags.locate(e);
        }
    }

    private void run(ProxyConfig config) {
        List<String> description = dryRun(config);
        Admin.Builder admin = adminFlags.port();
        if (check) {
            terminal.println(Text.escape("Records in %s, namespace %s".formatted(store.url, store.namespace)));
            description.forEach(line -> terminal.println(Text.escape(line)));
            return;
        }
        try (OpenStore open = store.url.open(store.timeout);
                Semel semel = store.semel(open.store(), admin)) {
            serve(config, semel, admin);
        }
        LOG.info("Stopped");
    }

    /** Tries the settings on a store in memory, so that a wrong one neither waits for a server nor creates a file. */
    private List<String> dryRun(ProxyConfig config) {
        try (Store memory = MemoryStore.create();
                Semel semel = store.semel(memory, null)) {
            return config.gateway(semel).describe();
        }
    }

    private void serve(ProxyConfig config, Semel semel, Admin.@Nullable Builder adminPort) {
        // Intercept the signal before the port opens, because from then on a request may be running.
        StopSignal stop = StopSignal.intercept();
        // The gateway is named twice so that it drains before the admin port closes, and also if that fails to open.
        try (Gateway gateway = start(config.gateway(semel));
                Admin admin = adminPort == null ? null : adminPort.start(semel, gateway);
                gateway) {
            if (store.url.isInMemory()) {
                LOG.warning("The store is in memory: after a restart, retries of earlier requests will run again");
            }
            terminal.println(Text.escape("Listening on %s, in front of %s, with records in %s"
                    .formatted(gateway.url(), config.upstream().text(), store.url)));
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
            throw new UsageException(String.valueOf(e.getMessage()));
        } catch (IllegalStateException e) {
            throw new CommandFailedException(
                    String.valueOf(e.getMessage()).replace(" allow-key-change", " --allow-key-change"));
        }
    }
}
