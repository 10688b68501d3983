package dev.semel.spring.internal.durable;

import static dev.semel.spring.internal.durable.DurableShop.awaitState;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.semel.CallContext;
import dev.semel.Codec;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.spring.Contexts;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.Idempotent;
import dev.semel.spring.IdempotentCall;
import dev.semel.spring.IdempotentCalls;
import dev.semel.spring.Runs;
import dev.semel.store.MemoryStore;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.math.BigDecimal;
import java.security.Principal;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Lazy;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;

/** What one release of an application stores, and what the next one makes of it. */
class DurableReleasesTest {
    private static final Step.Outside<Void> FIRST = Step.outside("first", Codec.none());
    private static final Step.Outside<Void> SECOND = Step.outside("second", Codec.none());
    private static final List<String> SEEN = new CopyOnWriteArrayList<>();

    private final MemoryStore store = MemoryStore.create();
    private final String key = Runs.newKey();

    @Retention(RetentionPolicy.RUNTIME)
    @Idempotent(
            name = "pay",
            key = "#p0",
            caller = "'shop'",
            durable = true,
            steps = {"first", "second"})
    @interface Durable {}

    record OldCart(String item, String coupon) {}

    record NewCart(String item, int units, String note) {}

    public static class Lossy {
        @JsonIgnore
        public int cents = 0;

        public String item = "tea";
    }

    static class Old {
        @Durable
        public void pay(String key, OldCart cart, String from, String to) {
            see(cart, from, to);
        }
    }

    @Lazy
    static class OtherFieldsAndOrder {
        @Durable
        public void pay(String key, String to, String from, NewCart cart, long tip, Optional<String> gift) {
            see(cart, from, to, tip, gift);
        }
    }

    static class Renamed {
        @Durable
        public void pay(String key, OldCart basket, String payer, String to) {
            see(basket, payer, to);
        }
    }

    static class RenamedAndMoved {
        @Durable
        public void pay(String key, OldCart cart, String to, String payer) {
            see(cart, payer, to);
        }
    }

    static class Exact {
        @Durable
        public void pay(String key, BigDecimal price, OffsetDateTime at, byte[] raw, String none, Lossy lossy) {
            see(price, at, raw.length, none, lossy.item);
        }
    }

    static class TakesPrincipals {
        @Durable
        public void pay(String key, Authentication payer, Principal payee) {
            see(payer.getName(), payer.getAuthorities(), payer.getCredentials(), payee.getName());
        }
    }

    static class Slow implements DisposableBean {
        @Durable
        public void pay(String key) {
            CurrentCall.run(FIRST, attempt -> {
                Runs.count(key);
                return Runs.gate(key).join();
            });
            CurrentCall.run(SECOND, attempt -> {
                SEEN.add("second step");
                return null;
            });
        }

        @Override
        public void destroy() {
            SEEN.add("destroyed");
        }
    }

    static class Early implements InitializingBean {
        @Autowired
        Slow slow;

        @Value("${key}")
        String key;

        @Override
        public void afterPropertiesSet() {
            slow.pay(key);
            await().during(Duration.ofMillis(300)).atMost(Duration.ofMinutes(1)).until(() -> Runs.of(key) == 0);
        }
    }

    static class SeesTheTenant {
        @Idempotent(name = "pay", key = "#key", durable = true, steps = "first", waitFor = "1m")
        public void pay(String key) {
            see(
                    new TenantOfTheToken().tenant(),
                    SecurityContextHolder.getContext().getAuthentication().getName());
        }
    }

    /** Keeps the tenant in the authentication, which Semel replaces with the saved principal. */
    static class TenantOfTheToken implements CallContext {
        @Override
        public String caller() {
            return null;
        }

        @Override
        public String tenant() {
            Authentication user = SecurityContextHolder.getContext().getAuthentication();
            return user == null ? null : (String) user.getDetails();
        }

        @Override
        public <V> V callAs(String tenant, Callable<V> work) throws Exception {
            SecurityContext outer = SecurityContextHolder.getContext();
            Authentication user = outer.getAuthentication();
            TestingAuthenticationToken token =
                    new TestingAuthenticationToken(user == null ? "ann" : user.getName(), "", "ROLE_BUYER");
            token.setDetails(tenant);
            SecurityContextHolder.setContext(SecurityContextHolder.createEmptyContext());
            SecurityContextHolder.getContext().setAuthentication(token);
            try {
                return work.call();
            } finally {
                SecurityContextHolder.setContext(outer);
            }
        }
    }

    @BeforeEach
    void forget() {
        SEEN.clear();
    }

    @Test
    void survivesNewAndRemovedFieldsAndParametersOnAStrictMapperAndALazyBean() {
        submitInTheOldRelease();

        release(OtherFieldsAndOrder.class)
                .withPropertyValues(
                        "spring.jackson.deserialization.fail-on-unknown-properties=true",
                        "spring.jackson.deserialization.fail-on-missing-creator-properties=true",
                        "spring.jackson.deserialization.fail-on-null-for-primitives=true")
                .run(context -> awaitState(call(context), State.COMPLETED));

        assertThat(SEEN).containsExactly("[NewCart[item=tea, units=0, note=null], ann, bob, 0, Optional.empty]");
    }

    @Test
    void survivesRenamedParameters() {
        submitInTheOldRelease();

        release(Renamed.class).run(context -> awaitState(call(context), State.COMPLETED));

        assertThat(SEEN).containsExactly("[OldCart[item=tea, coupon=spring], ann, bob]");
    }

    @Test
    void parksWorkRatherThanGuessWhichArgumentIsWhich() {
        submitInTheOldRelease();

        release(RenamedAndMoved.class).run(context -> awaitState(call(context), State.PARKED));

        assertThat(SEEN).isEmpty();
    }

    @Test
    void keepsArgumentsExactlyAndRefusesOneThatWouldChange() {
        release(Exact.class).run(context -> {
            Exact exact = context.getBean(Exact.class);
            OffsetDateTime at = OffsetDateTime.parse("2026-03-01T10:00+08:00");
            Lossy lossy = new Lossy();
            lossy.cents = 995;

            assertThatThrownBy(() -> exact.pay(key, BigDecimal.ONE, at, new byte[0], null, lossy))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContainingAll("was not run", "#lossy", "cents")
                    .hasMessageNotContaining("995");
            assertThat(call(context).status().state()).isEqualTo(State.ABSENT);

            exact.pay(key, new BigDecimal("0.10"), at, new byte[0], null, new Lossy());
            awaitState(call(context), State.COMPLETED);
        });

        assertThat(SEEN).containsExactly("[0.10, 2026-03-01T10:00+08:00, 0, null, tea]");
    }

    @Test
    void storesThePrincipalsNameAndAuthoritiesButNoCredential() {
        withSteps(Contexts.on(Contexts.newH2(), "Jackson").withUserConfiguration(TakesPrincipals.class))
                .run(context -> {
                    context.getBean(Semel.class).pauseDurableWork();
                    DurableShop.as("ann", () -> {
                        Authentication ann = SecurityContextHolder.getContext().getAuthentication();
                        context.getBean(TakesPrincipals.class).pay(key, ann, () -> "bob");
                        return null;
                    });

                    assertThat(
                                    context
                                            .getBean(JdbcTemplate.class)
                                            .queryForMap("SELECT * FROM semel_records")
                                            .values()
                                            .stream()
                                            .map(column ->
                                                    column instanceof byte[] bytes ? new String(bytes, ISO_8859_1) : "")
                                            .reduce("", String::concat))
                            .contains("ROLE_BUYER")
                            .doesNotContain(DurableShop.PASSWORD);
                    context.getBean(Semel.class).resumeDurableWork();
                    awaitState(call(context), State.COMPLETED);
                });

        assertThat(SEEN).containsExactly("[ann, [ROLE_BUYER], null, bob]");
    }

    @Test
    void keepsATenantThatTheApplicationHoldsInTheAuthentication() {
        release(SeesTheTenant.class, TenantOfTheToken.class)
                .run(context -> new TenantOfTheToken().callAs("acme", () -> {
                    context.getBean(SeesTheTenant.class).pay(key);
                    return null;
                }));

        assertThat(SEEN).containsExactly("[acme, ann]");
    }

    @Test
    void workThatIsSubmittedDuringStartUpBeginsOnlyOnceTheContextHasStarted() {
        Runs.gate(key).complete(null);

        release(Slow.class, Early.class).withPropertyValues("key=" + key).run(context -> {
            assertThat(context).hasNotFailed();
            awaitState(call(context), State.COMPLETED);
        });
    }

    @Test
    void stopsBeforeItsNextStepWhenTheContextClosesAndLeavesTheRestToAnotherNode() {
        release(Slow.class).run(context -> {
            context.getBean(Slow.class).pay(key);
            Runs.awaitFirst(key);
            DurableLifecycle lifecycle = context.getBean(DurableLifecycle.class);
            Thread closing = new Thread(context::close);
            closing.start();
            DurableShop.awaitTrue(() -> !lifecycle.isRunning() && closing.getState() == Thread.State.TIMED_WAITING);
            SEEN.add("first step ends");
            Runs.gate(key).complete(null);
            closing.join();
        });
        release(Slow.class).run(context -> awaitState(call(context), State.COMPLETED));

        assertThat(SEEN).containsExactly("first step ends", "destroyed", "second step", "destroyed");
        assertThat(Runs.of(key)).isOne();
    }

    private void submitInTheOldRelease() {
        release(Old.class).run(context -> {
            context.stop();
            context.getBean(Old.class).pay(key, new OldCart("tea", "spring"), "ann", "bob");
        });
    }

    private ApplicationContextRunner release(Class<?>... beans) {
        return withSteps(Contexts.sharing(store, beans));
    }

    private static ApplicationContextRunner withSteps(ApplicationContextRunner runner) {
        return runner.withPropertyValues(DurableShop.QUICK.toArray(String[]::new))
                .withBean("first", Step.class, () -> FIRST)
                .withBean("second", Step.class, () -> SECOND);
    }

    private IdempotentCall call(ApplicationContext context) {
        return context.getBean(IdempotentCalls.class).of("pay", key);
    }

    private static void see(Object... values) {
        CurrentCall.run(FIRST, attempt -> {
            SEEN.add(Arrays.toString(values));
            return null;
        });
    }
}
