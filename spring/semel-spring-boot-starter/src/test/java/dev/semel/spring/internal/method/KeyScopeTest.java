package dev.semel.spring.internal.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Semel;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import dev.semel.spring.internal.tenant.TenantShop;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** A restart with settings that would hide live records from their retries. */
class KeyScopeTest {
    @AutoClose
    private final Store store = MemoryStore.create();

    interface Payments {
        void pay(String key, String user);
    }

    static class ByPrincipal implements Payments {
        @Override
        @Idempotent(name = "pay", key = "#key")
        public void pay(String key, String user) {}
    }

    static class ByExpression implements Payments {
        @Override
        @Idempotent(name = "pay", key = "#key", caller = "#user")
        public void pay(String key, String user) {}
    }

    static class Renamed implements Payments {
        @Override
        @Idempotent(name = "pay", key = "#key", caller = "#buyer")
        public void pay(String key, String buyer) {}
    }

    @Test
    void refusesACallerExpressionThatAppearsOrGoesWhileRecordsLive() {
        pay(application(ByPrincipal.class));
        assertRefused(application(ByExpression.class));

        pay(application(ByExpression.class).withPropertyValues("semel.allow-key-change=true"));
        pay(application(Renamed.class));
        assertRefused(application(ByPrincipal.class));
    }

    @Test
    void acceptsAChangeWhileThereAreNoRecords() {
        application(ByPrincipal.class).run(context -> assertThat(context).hasNotFailed());

        pay(application(ByExpression.class));
    }

    @Test
    void refusesACallContextThatAppearsOrGoesWhileRecordsLive() {
        ApplicationContextRunner withContext = application(ByPrincipal.class, TenantShop.WithContext.class);
        pay(application(ByPrincipal.class));
        assertRefused(withContext);

        pay(withContext.withPropertyValues("semel.allow-key-change=true"));
        assertRefused(application(ByPrincipal.class));
    }

    @Test
    void refusesAFilterThatKnowsItsCallersInANewWay() {
        try (Semel semel = Semel.builder(store).build()) {
            IdempotencyFilter.builder(semel).build();
            StoredResponse.operation(semel)
                    .build()
                    .run(Call.of("key"), attempt -> StoredResponse.of(200, List.of(), new byte[0]));

            for (IdempotencyFilter.Builder changed : List.of(
                    IdempotencyFilter.builder(semel).caller(request -> Optional.of("ann")),
                    IdempotencyFilter.builder(semel)
                            .rules(HttpRules.builder().callerHeader("X-User").build()))) {
                assertThatThrownBy(changed::build).hasMessageContaining("allow-key-change");
            }
            IdempotencyFilter.builder(semel).build();
        }
    }

    private ApplicationContextRunner application(Class<?>... beans) {
        return Contexts.runner()
                .withBean("store", Store.class, () -> store, bean -> bean.setDestroyMethodName(""))
                .withUserConfiguration(beans);
    }

    private static void pay(ApplicationContextRunner application) {
        application.run(context -> context.getBean(Payments.class).pay(Runs.newKey(), "ann"));
    }

    private static void assertRefused(ApplicationContextRunner application) {
        application.run(context -> assertThat(context).getFailure().hasStackTraceContaining("allow-key-change"));
    }
}
