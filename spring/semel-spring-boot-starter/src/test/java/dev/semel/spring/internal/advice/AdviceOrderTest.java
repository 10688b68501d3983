package dev.semel.spring.internal.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.InDoubtException;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import dev.semel.spring.internal.tx.TransactionalRules;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.constraints.Min;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.validation.annotation.Validated;

class AdviceOrderTest {
    private final String key = Runs.newKey();

    public interface Refunds {
        int refund(String id, @Min(1) int amount);
    }

    @Validated
    static class GuardedRefunds implements Refunds {
        @Override
        @PreAuthorize("hasRole('CLERK')")
        @PostAuthorize("!hasRole('BLIND')")
        @Idempotent(name = "refund", key = "#key")
        public int refund(String key, int amount) {
            return Runs.count(key);
        }
    }

    /** The transaction comes first, as applications arrange it so that a denial rolls back. */
    @Configuration(proxyBeanMethods = false)
    @EnableMethodSecurity
    @EnableTransactionManagement(order = 0)
    static class Secured {}

    @AfterEach
    void logOut() {
        SecurityContextHolder.clearContext();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void authorizesAndValidatesBeforeAnyClaimOrReplay(boolean classProxies) {
        Contexts.runner("Validation")
                .withPropertyValues("semel.store=memory", "spring.aop.proxy-target-class=" + classProxies)
                .withUserConfiguration(Secured.class, GuardedRefunds.class)
                .run(context -> {
                    Refunds refunds = context.getBean(Refunds.class);
                    assertThat(AopUtils.isCglibProxy(refunds)).isEqualTo(classProxies);
                    logIn("ann", "ROLE_CLERK");
                    assertThatThrownBy(() -> refunds.refund(key, 0)).isInstanceOf(ConstraintViolationException.class);
                    assertThat(List.of(refunds.refund(key, 5), refunds.refund(key, 5)))
                            .containsOnly(1);

                    logIn("ann", "ROLE_NONE");
                    assertThatThrownBy(() -> refunds.refund(key, 5)).isInstanceOf(AccessDeniedException.class);
                    logIn("ann", "ROLE_CLERK", "ROLE_BLIND");
                    assertThatThrownBy(() -> refunds.refund(key, 5)).isInstanceOf(AccessDeniedException.class);
                    logIn("bob", "ROLE_CLERK");
                    assertThat(refunds.refund(key, 5)).isEqualTo(2);
                });
    }

    static class Outbound {
        @Transactional
        @PreAuthorize("hasRole('CLERK')")
        @Idempotent(name = "outbound", key = "#key")
        public int send(String key, boolean commitFails) {
            assertThat(TransactionSynchronizationManager.isActualTransactionActive())
                    .isTrue();
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                    if (commitFails) {
                        throw new IllegalStateException("commit");
                    }
                }
            });
            return Runs.count(key);
        }

        @Transactional
        @Idempotent(name = "quiet", key = "#key")
        public int rollBackQuietly(String key) {
            TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
            return Runs.count(key);
        }

        @TransactionalEventListener
        @Idempotent(name = "listener", key = "#placed.key")
        public void afterCommit(TransactionalRules.Placed placed) {
            Runs.count(placed.key());
        }

        @Idempotent(name = "plain", key = "#key")
        public int plain(String key) {
            return Runs.count(key);
        }

        @Idempotent(name = "allowed", key = "#key", allowInTransaction = true)
        public int allowed(String key) {
            return Runs.count(key);
        }

        @Transactional(propagation = Propagation.NOT_SUPPORTED)
        @Idempotent(name = "suspended", key = "#key")
        public int suspended(String key) {
            return Runs.count(key);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdbc", "memory"})
    void recordsATransactionalMethodOnlyAfterAuthorizationAndItsCommit(String store) {
        Contexts.on(Contexts.newH2())
                .withPropertyValues("semel.store=" + store)
                .withUserConfiguration(Secured.class, Outbound.class)
                .run(context -> {
                    Outbound outbound = context.getBean(Outbound.class);
                    logIn("ann", "ROLE_CLERK");
                    assertThat(List.of(outbound.send(key, false), outbound.send(key, false)))
                            .containsOnly(1);

                    assertThatThrownBy(() -> outbound.send(key + 1, true)).hasMessage("commit");
                    assertThatThrownBy(() -> outbound.send(key + 1, true))
                            .hasMessageContaining(store.equals("jdbc") ? "commit" : "is unknown");

                    logIn("ann", "ROLE_NONE");
                    assertThatThrownBy(() -> outbound.send(key, false)).isInstanceOf(AccessDeniedException.class);
                });
    }

    @Test
    void refusesALeasedCallInsideAnOpenTransactionUnlessAllowed() {
        Contexts.on(Contexts.newH2()).withUserConfiguration(Outbound.class).run(context -> {
            Outbound outbound = context.getBean(Outbound.class);
            context.getBean(TransactionTemplate.class).executeWithoutResult(status -> {
                assertThatThrownBy(() -> outbound.plain(key))
                        .hasMessageContainingAll("Outbound.plain", "allowInTransaction");
                assertThat(outbound.allowed(key)).isOne();
                assertThat(outbound.suspended(key)).isEqualTo(2);
            });

            assertThat(outbound.plain(key)).isEqualTo(3);
        });
    }

    @Test
    void recordsNoSuccessForALeasedMethodThatRollsItselfBack() {
        Contexts.on(Contexts.newH2())
                .withPropertyValues("semel.store=memory")
                .withUserConfiguration(Outbound.class)
                .run(context -> {
                    Outbound outbound = context.getBean(Outbound.class);

                    assertThatThrownBy(() -> outbound.rollBackQuietly(key))
                            .isInstanceOf(UnexpectedRollbackException.class);
                    assertThatThrownBy(() -> outbound.rollBackQuietly(key)).isInstanceOf(InDoubtException.class);
                });
    }

    @Test
    void runsALeasedListenerAfterTheCommit() {
        Contexts.on(Contexts.newH2()).withUserConfiguration(Outbound.class).run(context -> {
            context.getBean(TransactionTemplate.class).executeWithoutResult(status -> {
                context.publishEvent(new TransactionalRules.Placed(key));
                context.publishEvent(new TransactionalRules.Placed(key));
            });

            assertThat(Runs.of(key)).isOne();
        });
    }

    public interface Ledger<T> {
        @Idempotent(name = "post", key = "#reference")
        List<T> post(String reference);
    }

    static class Instants implements Ledger<Instant> {
        @Override
        public List<Instant> post(String renamed) {
            return List.of(Instant.ofEpochSecond(Runs.count(renamed)));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void readsTheAnnotationAndItsParameterNamesFromAnInterface(boolean classProxies) {
        Contexts.inMemory(Instants.class)
                .withPropertyValues("spring.aop.proxy-target-class=" + classProxies)
                .run(context -> {
                    Ledger<?> ledger = context.getBean(Ledger.class);

                    assertThat(ledger.post(key))
                            .isEqualTo(ledger.post(key))
                            .isEqualTo(List.of(Instant.ofEpochSecond(1)));
                });
    }

    static class SelfAware {
        @Autowired
        SelfAware self;

        @Transactional
        @Idempotent(name = "cyclic", key = "#key")
        public int run(String key) {
            return Runs.count(key);
        }
    }

    @Test
    void protectsABeanInACycle() {
        Contexts.on(Contexts.newH2())
                .withAllowCircularReferences(true)
                .withUserConfiguration(SelfAware.class)
                .run(context -> {
                    SelfAware bean = context.getBean(SelfAware.class);

                    assertThat(List.of(bean.run(key), bean.run(key))).containsOnly(1);
                });
    }

    @Scope(scopeName = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    static class Fresh {
        @Idempotent(name = "fresh", key = "#key")
        public int run(String key) {
            return Runs.count(key);
        }
    }

    @Test
    void sharesOneOperationAmongTheInstancesOfAScopedBean() {
        Contexts.inMemory(Fresh.class).run(context -> {
            Fresh bean = context.getBean(Fresh.class);

            assertThat(List.of(bean.run(key), bean.run(key))).containsOnly(1);
        });
    }

    private static void logIn(String name, String... roles) {
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(name, "", roles));
    }
}
