package dev.semel;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.semel.store.MemoryStore;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CallContextTest {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
    private static final ThreadLocal<String> USER = new ThreadLocal<>();
    private static final Call CALL = Call.of("PO-1");

    private final Semel semel = Semel.builder(MemoryStore.create())
            .callContext(CallContext.ofTenant(TENANT::get, TENANT::set).withCaller(USER::get))
            .sweepInterval(Duration.ofMillis(20))
            .build();
    private final Operation<String> order =
            semel.operation("order", Codec.string()).build();

    @AfterEach
    void close() {
        TENANT.remove();
        USER.remove();
        semel.close();
    }

    @Test
    void eachCallerOfEachTenantHasKeysOfTheirOwn() {
        assertThat(orderAs("acme", "admin")).isEqualTo(new Outcome.Completed<>("acme/admin", false));
        assertThat(orderAs("globex", "admin")).isEqualTo(new Outcome.Completed<>("globex/admin", false));
        assertThat(orderAs("acme", "ann")).isEqualTo(new Outcome.Completed<>("acme/ann", false));
        assertThat(orderAs(null, "admin")).isEqualTo(new Outcome.Completed<>("null/admin", false));
        assertThat(orderAs("acme", "admin")).isEqualTo(new Outcome.Completed<>("acme/admin", true));
        assertThat(order.status(CALL).result()).contains("acme/admin");
        assertThat(semel.records().find("order", CALL).map(RecordInfo::tenant)).contains("acme");
    }

    @Test
    void aBlankTenantIsRefusedRatherThanShared() {
        assertThatThrownBy(() -> orderAs(" ", "admin"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("tenant is blank");
    }

    @Test
    void workAndStepsRunAsTheTenantThatTheCallNames() {
        Step.Outside<String> step = Step.outside("step", Codec.string());
        SteppedOperation<String> stepped =
                semel.stepped("stepped", Codec.string()).steps(step).build();
        TENANT.set("acme");

        String ofWork = order.run(CALL.tenant("globex"), attempt -> TENANT.get());
        String ofStep = stepped.run(CALL.tenant("globex"), steps -> steps.run(step, attempt -> TENANT.get()));

        assertThat(ofWork).isEqualTo("globex");
        assertThat(ofStep).isEqualTo("globex");
        assertThat(TENANT.get()).isEqualTo("acme");
    }

    @Test
    void asynchronousWorkRunsAsTheCallersTenant() throws Exception {
        TENANT.set("acme");

        assertThat(order.runAsync(CALL, attempt -> CompletableFuture.completedFuture(TENANT.get()))
                        .toCompletableFuture()
                        .get(30, SECONDS))
                .isEqualTo(new Outcome.Completed<>("acme", false));
    }

    @Test
    void theSweepAsksAResolverAsTheRecordsTenant() {
        Operation<String> pay = semel.operation("pay", Codec.string())
                .whenInDoubt(Doubt.ask(inquiry -> Resolution.happened(TENANT.get() + "/" + inquiry.tenant())))
                .build();
        TENANT.set("acme");

        pay.tryRun(CALL, attempt -> {
            throw new IOException("timed out");
        });

        await().atMost(Duration.ofSeconds(30))
                .until(() -> pay.status(CALL.tenant("acme")).state() == State.COMPLETED);
        assertThat(pay.status(CALL).result()).contains("acme/acme");
    }

    private Outcome<String> orderAs(String tenant, String user) {
        TENANT.set(tenant);
        USER.set(user);
        return order.tryRun(CALL, attempt -> tenant + "/" + user);
    }
}
