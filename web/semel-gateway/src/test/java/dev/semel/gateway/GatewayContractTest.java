package dev.semel.gateway;

import dev.semel.http.HttpRules;
import dev.semel.jdbc.JdbcStore;
import dev.semel.store.Store;
import dev.semel.testing.http.Deployment;
import dev.semel.testing.http.Handler;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.HttpContract;
import dev.semel.testing.http.Setup;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class GatewayContractTest extends HttpContract {
    @TempDir
    Path directory;

    @Override
    protected Store openStore() {
        return JdbcStore.sqlite(directory.resolve("semel.db"));
    }

    @Override
    protected Deployment deploy(Setup setup, Handler handler) throws Exception {
        HttpRules.Builder rules = HttpRules.builder()
                .keyHeader(setup.keyHeader())
                .requireKey(setup.requiresKey())
                .maxRequestBytes(setup.maxRequestBytes())
                .maxResponseBytes(setup.maxResponseBytes());
        setup.callerHeader().ifPresent(rules::callerHeader);
        HandlerServer upstream = HandlerServer.start(handler);
        Gateway gateway = Gateway.builder(setup.semel(), upstream.url())
                .listen("127.0.0.1", 0)
                .rules(rules.build())
                .waitFor(setup.duplicateWait())
                .onDoubt(setup.reruns() ? OnDoubt.RERUN : OnDoubt.HOLD)
                .start();
        return Deployment.at(gateway.url(), gateway, upstream);
    }
}
