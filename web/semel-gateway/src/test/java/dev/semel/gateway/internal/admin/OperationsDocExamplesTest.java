package dev.semel.gateway.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Semel;
import dev.semel.gateway.Admin;
import dev.semel.gateway.Gateway;
import dev.semel.micrometer.SemelMeters;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.api.Test;

class OperationsDocExamplesTest {

    @Test
    void anyRegistryGetsTheMeters() {
        MeterRegistry registry = new SimpleMeterRegistry();
        try (Store store = MemoryStore.create()) {
            SemelMeters meters = SemelMeters.create(registry);
            Semel semel = Semel.builder(store).listener(meters).build();
            meters.watch(semel);

            try (semel) {
                AdminFixture.until(() -> registry.get("semel.in.doubt").gauge().value() == 0);
            }
        }
    }

    @Test
    void anEmbeddedGatewayHasAnAdminPort() throws IOException {
        int adminPort = 0;
        int gatewayPort = 0;
        try (Store store = MemoryStore.create();
                HandlerServer service = HandlerServer.start(request -> Reply.of(201, "paid"))) {
            URI upstream = service.url();

            Admin.Builder port = Admin.builder("127.0.0.1", adminPort);
            Semel semel = Semel.builder(store).listener(port.listener()).build();
            Gateway gateway = Gateway.builder(semel, upstream)
                    .listen("127.0.0.1", gatewayPort)
                    .start();
            Admin admin = port.start(semel, gateway);

            try (semel;
                    admin;
                    gateway) {
                Sender.of("POST", gateway.url().resolve("/pay")).key("k").send();
                assertThat(Sender.of("GET", admin.url().resolve("/metrics"))
                                .send()
                                .text())
                        .contains("outcome=\"completed\"} 1.0");
            }
        }
    }
}
