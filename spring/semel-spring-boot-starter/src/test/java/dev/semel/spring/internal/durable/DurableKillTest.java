package dev.semel.spring.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.State;
import dev.semel.spring.Contexts;
import dev.semel.spring.IdempotentCall;
import dev.semel.spring.IdempotentCalls;
import dev.semel.spring.WebApp;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import java.net.http.HttpResponse;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class DurableKillTest {

    @Test
    void aRetryOfAKilledRequestGetsItsResultFromAnotherNode() {
        try (Database database = Server.POSTGRESQL.freshDatabase()) {
            try (Child first = ChildJvm.of(DurableWebNode.class).start(database.jdbcUrl())) {
                first.awaitLine("stalled after the charge");
                first.kill();
            }

            try (WebApp second = DurableWebNode.start(database.jdbcUrl())) {
                DurableShop.awaitTrue(() -> DurableWebNode.order(second).statusCode() != 409);

                HttpResponse<String> retry = DurableWebNode.order(second);
                assertThat(retry.body()).isEqualTo("tea charged");
                assertThat(second.context().getBean(DurableShop.class).effects("step", DurableWebNode.CART))
                        .containsExactly("reserve", "charge", "ship");
            }
        }
    }

    @Test
    void anotherNodeFinishesAKilledCheckoutAsTheSamePrincipalAndTenant() {
        try (Database database = Server.POSTGRESQL.freshDatabase()) {
            try (Child first = ChildJvm.of(DurableNode.class)
                    .start(
                            "--spring.datasource.url=" + database.jdbcUrl(),
                            "--semel.lease=3s",
                            "--semel.store-timeout=30s")) {
                first.awaitLine("stalled after the charge");
                first.kill();
            }

            Contexts.on(database.jdbcUrl(), "Jackson")
                    .withPropertyValues(DurableShop.QUICK.toArray(String[]::new))
                    .withUserConfiguration(DurableShop.class, DurableShop.Steps.class)
                    .run(context -> {
                        IdempotentCall call =
                                context.getBean(IdempotentCalls.class).of("checkout", "cart-1");
                        Optional<Object> receipt = DurableShop.as("ann", () -> {
                            DurableShop.awaitState(call, State.COMPLETED);
                            return call.status().result();
                        });

                        DurableShop shop = context.getBean(DurableShop.class);
                        assertThat(receipt).contains("tea charged");
                        assertThat(shop.effects("step", "cart-1")).containsExactly("reserve", "charge", "ship");
                        assertThat(shop.effects("who", "cart-1")).containsOnly("ann [ROLE_BUYER] null of acme in t1");
                    });
        }
    }
}
