package dev.semel.spring.internal.durable;

import static dev.semel.spring.internal.durable.DurableShop.as;
import static dev.semel.spring.internal.durable.DurableShop.awaitState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.KeyCancelledException;
import dev.semel.KeyReusedException;
import dev.semel.NotInDoubtException;
import dev.semel.Resolution;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.spring.Contexts;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.Idempotent;
import dev.semel.spring.IdempotentCall;
import dev.semel.spring.IdempotentCalls;
import dev.semel.spring.Runs;
import dev.semel.spring.internal.durable.DurableShop.Cart;
import jakarta.persistence.EntityManagerFactory;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class DurableMethodsTest {
    private static final String ANN = "ann [ROLE_BUYER] null of acme in t1";

    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT = Contexts.start(
            Contexts.withJdbc("Jackson"),
            Stream.concat(DurableShop.QUICK.stream(), Stream.of("spring.datasource.url=" + Contexts.newH2()))
                    .toList(),
            DurableShop.class,
            DurableShop.Steps.class,
            Guarded.class,
            Inner.class,
            Secured.class);

    private final DurableShop shop = CONTEXT.getBean(DurableShop.class);
    private final IdempotentCalls calls = CONTEXT.getBean(IdempotentCalls.class);
    private final TransactionTemplate transactions =
            new TransactionTemplate(CONTEXT.getBean(PlatformTransactionManager.class));
    private final String key = Runs.newKey();
    private final Cart cart = new Cart(key, "tea");

    @EnableMethodSecurity
    static class Secured {}

    static class WithJpa {
        @Bean
        JpaTransactionManager transactionManager(EntityManagerFactory entities) {
            return new JpaTransactionManager(entities);
        }
    }

    static class Guarded {
        @Autowired
        Step.Outside<String> charge;

        @Autowired
        Inner inner;

        public boolean allows(String key) {
            return Runs.count(key + "check") == 1;
        }

        @PreAuthorize("this.allows(#key)")
        @Idempotent(
                name = "guarded",
                key = "#key",
                durable = true,
                steps = "charge",
                harmless = DurableShop.Unreachable.class,
                waitFor = "1m")
        public String pay(String key) {
            return CurrentCall.run(charge, attempt -> {
                String paid = inner.pay(key);
                if (Runs.count(key + "attempt") == 1) {
                    throw new DurableShop.Unreachable();
                }
                return paid;
            });
        }
    }

    static class Inner {
        @PreAuthorize("hasRole('BUYER')")
        @Idempotent(name = "inner", key = "#key")
        public String pay(String key) {
            return "payment " + Runs.count(key);
        }
    }

    @Test
    void everyAttemptRunsAsTheFirstCallerWithoutTheirCredential() {
        DurableShop.failOnce(key, "charge");

        as("ann", () -> {
            assertThat(shop.checkOut(cart)).isEqualTo("tea charged");
            assertThat(shop.checkOut(cart)).isEqualTo("tea charged");
            assertThat(SecurityContextHolder.getContext().getAuthentication().getCredentials())
                    .isEqualTo(DurableShop.PASSWORD);
            assertThat(MDC.get("traceId")).isEqualTo("t1");
            return assertThatThrownBy(() -> shop.checkOut(new Cart(key, "gin"))).isInstanceOf(KeyReusedException.class);
        });

        assertThat(shop.effects("step", key)).containsExactly("reserve", "charge", "ship");
        assertThat(shop.effects("who", key)).containsOnly(ANN);
    }

    @Test
    void aRejectionRunsTheUndosInReverse() {
        DurableShop.BEFORE.put(key + "ship", () -> {
            throw new DurableShop.Declined();
        });
        DurableShop.failOnce(key, "release");

        assertThatThrownBy(() -> as("ann", () -> shop.checkOut(cart))).isInstanceOf(DurableShop.Declined.class);

        assertThat(shop.effects("step", key)).containsExactly("reserve", "charge", "refund", "release");
        assertThat(shop.effects("who", key)).containsOnly(ANN);
    }

    @Test
    void itsOwnAdviceRunsOnceForACallAndAnInnerCallHasOneKeyInEveryAttempt() {
        Guarded guarded = CONTEXT.getBean(Guarded.class);

        assertThat(as("ann", () -> guarded.pay(key))).isEqualTo("payment 1");

        assertThat(Runs.of(key + "attempt")).isEqualTo(2);
        assertThat(Runs.of(key + "check")).isOne();
        assertThatThrownBy(() -> as("ann", () -> guarded.pay(key))).isInstanceOf(AccessDeniedException.class);
        Inner inner = CONTEXT.getBean(Inner.class);
        assertThat(as("ann", () -> inner.pay(key))).isEqualTo("payment 1");
        assertThat(as("bob", () -> inner.pay(key))).isEqualTo("payment 2");
    }

    @Test
    void aVoidMethodReturnsOnceItsCallIsStored() {
        DurableShop.BEFORE.put(key + "charge", () -> Runs.gate(key).join());

        asAnn(() -> {
            shop.submit(cart);
            shop.submit(cart);
            assertThat(submitted().cancel().state()).isIn(State.QUEUED, State.RUNNING);
            Runs.gate(key).complete(null);
            awaitState(submitted(), State.COMPLETED);
        });

        assertThat(shop.effects("step", key)).containsExactly("reserve", "charge", "ship");
        assertThat(shop.effects("who", key)).containsOnly(ANN);
    }

    @Test
    void workSubmittedInATransactionStartsOnlyIfThatCommits() {
        asAnn(() -> {
            transactions.executeWithoutResult(status -> {
                shop.submit(cart);
                status.setRollbackOnly();
            });
            assertThat(submitted().status().state()).isEqualTo(State.ABSENT);

            transactions.executeWithoutResult(status -> {
                shop.submit(cart);
                assertThat(submitted().status().state()).isEqualTo(State.ABSENT);
            });
            awaitState(submitted(), State.COMPLETED);
        });

        assertThat(shop.effects("step", key)).containsExactly("reserve", "charge", "ship");
    }

    @Test
    void workSubmittedInADatabaseStepCommitsWithThatStep() {
        Cart gift = new Cart(Runs.newKey(), "gift");
        DurableShop.BEFORE.put(key + "ship", () -> {
            shop.submit(new Cart(gift.id() + Runs.count(key), gift.item()));
            if (Runs.of(key) == 1) {
                throw new DurableShop.Unreachable();
            }
        });

        asAnn(() -> {
            shop.checkOut(cart);
            awaitState(calls.of("submit", gift.id() + 2), State.COMPLETED);
            assertThat(calls.of("submit", gift.id() + 1).status().state()).isEqualTo(State.ABSENT);
        });

        assertThat(shop.effects("who", gift.id() + 2)).containsOnly(ANN);
    }

    @Test
    void joinsAJpaTransaction() {
        Contexts.on(Contexts.newH2(), "Jackson", "HibernateJpa")
                .withPropertyValues(DurableShop.QUICK.toArray(String[]::new))
                .withUserConfiguration(DurableShop.class, DurableShop.Steps.class, WithJpa.class)
                .run(context -> {
                    TransactionTemplate jpa = new TransactionTemplate(context.getBean(JpaTransactionManager.class));
                    IdempotentCall call = context.getBean(IdempotentCalls.class).of("submit", key);

                    jpa.executeWithoutResult(status -> {
                        context.getBean(DurableShop.class).submit(cart);
                        status.setRollbackOnly();
                    });
                    assertThat(call.status().state()).isEqualTo(State.ABSENT);

                    jpa.executeWithoutResult(
                            status -> context.getBean(DurableShop.class).submit(cart));
                    awaitState(call, State.COMPLETED);

                    Cart late = new Cart(Runs.newKey(), "gin");
                    jpa.executeWithoutResult(status ->
                            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                                @Override
                                public void afterCommit() {
                                    context.getBean(DurableShop.class).submit(late);
                                }
                            }));
                    IdempotentCall lateCall =
                            context.getBean(IdempotentCalls.class).of("submit", late.id());
                    assertThat(lateCall.status().state()).isNotEqualTo(State.ABSENT);
                });
    }

    @Test
    void workSubmittedAfterTheCommitIsNotLost() {
        Contexts.on(Contexts.newH2(), "Jackson")
                .withPropertyValues("spring.datasource.hikari.auto-commit=false", "semel.store-timeout=30s")
                .withUserConfiguration(DurableShop.class, DurableShop.Steps.class)
                .run(context -> {
                    new TransactionTemplate(context.getBean(PlatformTransactionManager.class))
                            .executeWithoutResult(status -> TransactionSynchronizationManager.registerSynchronization(
                                    new TransactionSynchronization() {
                                        @Override
                                        public void afterCommit() {
                                            context.getBean(DurableShop.class).submit(cart);
                                        }
                                    }));

                    IdempotentCall call = context.getBean(IdempotentCalls.class).of("submit", key);
                    assertThat(call.status().state()).isNotEqualTo(State.ABSENT);
                });
    }

    @Test
    void refusesACallThatARollbackCouldNotTakeBack() {
        TransactionTemplate elsewhere = new TransactionTemplate(
                new DataSourceTransactionManager(new DriverManagerDataSource(Contexts.newH2())));
        TransactionTemplate readOnly = new TransactionTemplate(CONTEXT.getBean(PlatformTransactionManager.class));
        readOnly.setReadOnly(true);

        asAnn(() -> {
            assertThatThrownBy(() -> transactions.execute(status -> shop.checkOut(cart)))
                    .hasMessageContainingAll("a transaction is open", "make it void");
            for (TransactionTemplate other : new TransactionTemplate[] {elsewhere, readOnly}) {
                assertThatThrownBy(() -> other.executeWithoutResult(status -> {
                            CONTEXT.getBean(JdbcTemplate.class).execute("SELECT 1");
                            shop.submit(cart);
                        }))
                        .hasMessageContaining("even after a rollback");
            }
            assertThat(calls.of("checkout", key).status().state()).isEqualTo(State.ABSENT);
            assertThat(submitted().status().state()).isEqualTo(State.ABSENT);
        });
    }

    @Test
    void aCallbackWithoutAPrincipalSettlesAStepInDoubt() {
        DurableShop.BEFORE.put(key + "charge", () -> {
            throw new IllegalStateException("timeout");
        });
        asAnn(() -> {
            shop.submit(cart);
            awaitState(submitted(), State.IN_DOUBT);
        });
        @SuppressWarnings("unchecked")
        Step.Outside<String> charge = CONTEXT.getBean("charge", Step.Outside.class);
        Resolution<String> paid = Resolution.happened("paid");

        assertThatThrownBy(() -> submitted().caller("bob").tenant("acme").settle(charge, paid))
                .isInstanceOf(NotInDoubtException.class);
        assertThat(submitted().caller("ann").tenant("acme").settle(charge, paid))
                .isTrue();
        assertThat(submitted().caller("ann").tenant("acme").settle(charge, paid))
                .isFalse();

        asAnn(() -> awaitState(submitted(), State.COMPLETED));
        assertThat(shop.effects("step", key)).containsExactly("reserve", "ship");
    }

    @Test
    void aCancelledKeyNeverRunsForThatCaller() {
        asAnn(() -> {
            assertThat(calls.of("checkout", key).cancel().state()).isEqualTo(State.CANCELLED);
            assertThat(submitted().cancel().state()).isEqualTo(State.CANCELLED);
            assertThatThrownBy(() -> shop.checkOut(cart)).isInstanceOf(KeyCancelledException.class);
            assertThatThrownBy(() -> shop.submit(cart)).isInstanceOf(KeyCancelledException.class);
            assertThatThrownBy(() -> transactions.executeWithoutResult(status -> shop.submit(cart)))
                    .isInstanceOf(KeyCancelledException.class);
        });
        assertThat(shop.effects("step", key)).isEmpty();

        assertThat(as("bob", () -> shop.checkOut(cart))).isEqualTo("tea charged");
    }

    private IdempotentCall submitted() {
        return calls.of("submit", key);
    }

    private static void asAnn(Runnable work) {
        as("ann", () -> {
            work.run();
            return null;
        });
    }
}
