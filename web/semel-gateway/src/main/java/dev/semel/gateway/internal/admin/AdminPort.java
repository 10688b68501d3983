package dev.semel.gateway.internal.admin;

import dev.semel.Listener;
import dev.semel.Semel;
import dev.semel.gateway.internal.server.GatewayStats;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An admin port that has not started: its checked address, its token and its meters. */
public final class AdminPort {
    private final InetSocketAddress address;
    private final AccessControl access;
    private final GatewayMeters metrics = new GatewayMeters();

    public AdminPort(String host, int port, @Nullable String token) {
        // The name is looked up only once, so the address that is checked is the address that is bound.
        address = new InetSocketAddress(lookUp(host), port);
        if (token == null && !address.getAddress().isLoopbackAddress()) {
            throw new IllegalArgumentException("Other machines can reach " + host
                    + ", so the admin port needs a token there. Give one, or listen on 127.0.0.1");
        }
        access = new AccessControl(host, token);
    }

    private static InetAddress lookUp(String host) {
        if (!host.matches("[\\w.:%-]+")) {
            throw new IllegalArgumentException("The admin host must be a name or an address, such as 127.0.0.1");
        }
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("The admin host " + host + " has no address", e);
        }
    }

    /** Returns the generated token, or empty if a token was given. */
    public Optional<String> generatedToken() {
        return access.generatedToken();
    }

    public Listener listener() {
        return metrics.listener();
    }

    public AdminServer open(Semel semel, GatewayStats gateway, boolean showBodies) {
        metrics.watch(semel, gateway);
        TrafficHistory traffic = new TrafficHistory(metrics::totals);
        AdminRoutes routes = new AdminRoutes(
                access,
                metrics,
                new ReadinessProbe(semel, gateway),
                new ConsoleApi(semel, gateway, traffic, showBodies));
        return new AdminServer(address, routes, traffic);
    }
}
