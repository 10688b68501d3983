package dev.semel.cli.proxy;

import dev.semel.cli.shell.ListenAddress;
import dev.semel.cli.shell.UsageException;
import dev.semel.gateway.Admin;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The admin port's settings as flags. */
public final class AdminFlags {
    @Option(
            names = "--admin",
            paramLabel = "HOST:PORT",
            description = "Serve the console, /metrics, /healthz and /readyz here.")
    @Nullable
    ListenAddress address;

    @Option(
            names = "--admin-token",
            paramLabel = "TOKEN",
            description = "What the console asks for. Required off loopback. Best set in SEMEL_ADMIN_TOKEN."
                    + "%nDefault: a new one at each start, printed in the console's address")
    @Nullable
    String token;

    @Option(names = "--admin-show-bodies", description = "Let the console show the bodies of stored responses.")
    boolean showBodies;

    /** The flags, before they are read. */
    public AdminFlags() {}

    /** The admin port, or null if none was asked for. */
    Admin.@Nullable Builder port() {
        return address == null ? null : portOr(address);
    }

    /** The admin port, at {@code fallback} unless the flag says where. */
    public Admin.Builder portOr(ListenAddress fallback) {
        ListenAddress at = address == null ? fallback : address;
        String secret = token;
        return UsageException.forFlag(
                        "--admin and --admin-token",
                        () -> secret == null
                                ? Admin.builder(at.host(), at.port())
                                : Admin.builder(at.host(), at.port(), secret))
                .showBodies(showBodies);
    }
}
