package dev.semel.torture.node;

import dev.semel.Semel;
import dev.semel.gateway.Gateway;
import dev.semel.gateway.OnDoubt;
import java.net.URI;

/** The {@code gateway} scenario: the node is a gateway in front of the bank, with a route for each kind of order. */
final class Proxy {

    private Proxy() {}

    /** Returns the port that it listens on. */
    static int start(Setup setup, Semel semel) {
        URI bank = URI.create(setup.downstream());
        URI resolver = bank.resolve("/resolve");
        return Gateway.builder(semel, bank)
                .listen("127.0.0.1", 0)
                .lease(Timing.LEASE)
                .settle(Timing.SETTLE)
                .upstreamTimeout(Timing.BANK_TIMEOUT)
                .route("/" + OrderKind.ASK.label(), route -> route.resolver(resolver))
                .route("/" + OrderKind.ASK_HONOURED.label(), route -> route.resolver(resolver))
                .route("/" + OrderKind.RERUN.label(), route -> route.onDoubt(OnDoubt.RERUN))
                .route("/" + OrderKind.GATEWAY_ASK.label(), route -> route.resolver(resolver))
                .route("/" + OrderKind.GATEWAY_RERUN.label(), route -> route.onDoubt(OnDoubt.RERUN))
                .start()
                .port();
    }
}
