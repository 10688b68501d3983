package dev.semel.spring.internal.durable;

import static org.awaitility.Awaitility.await;

import dev.semel.CallContext;
import dev.semel.Codec;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.Idempotent;
import dev.semel.spring.IdempotentCall;
import dev.semel.spring.JsonCodecs;
import dev.semel.spring.Runs;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.User;
import org.springframework.web.context.request.RequestContextHolder;

/** A durable checkout whose steps write down who they ran as, and which a test can make fail or wait. */
class DurableShop {
    static final String PASSWORD = "correct-horse";
    static final ThreadLocal<String> TENANT = new ThreadLocal<>();
    static final List<String> QUICK = List.of(
            "semel.sweep-interval=20ms",
            "semel.store-timeout=30s",
            "semel.durable.back-off=5ms",
            "semel.durable.max-back-off=20ms",
            "semel.durable.max-attempts=100000");

    /** What runs at the start of a step, by the cart's ID and the step's name. */
    static final Map<String, Runnable> BEFORE = new ConcurrentHashMap<>();

    @Autowired
    JdbcTemplate jdbc;

    @Autowired
    Step.Database<Integer> reserve;

    @Autowired
    Step.Database<Void> release;

    @Autowired
    Step.Outside<String> charge;

    @Autowired
    Step.Outside<Void> refund;

    @Autowired
    Step.Database<Void> ship;

    public record Cart(String id, String item) {}

    static class Declined extends RuntimeException {}

    static class Unreachable extends RuntimeException {}

    static class Steps {
        @Bean
        Step.Database<Integer> reserve(JsonCodecs json, JdbcTemplate jdbc) {
            jdbc.execute(
                    "CREATE TABLE IF NOT EXISTS effect (n int, cart varchar(80), step varchar(20), who varchar(200))");
            return Step.database("reserve", json.of(Integer.class));
        }

        @Bean
        Step.Database<Void> release() {
            return Step.database("release", Codec.none());
        }

        @Bean
        Step.Outside<String> charge(JsonCodecs json) {
            return Step.outside("charge", json.of(String.class));
        }

        @Bean
        Step.Outside<Void> refund() {
            return Step.outside("refund", Codec.none());
        }

        @Bean
        Step.Database<Void> ship() {
            return Step.database("ship", Codec.none());
        }

        @Bean
        CallContext callContext() {
            return CallContext.ofTenant(TENANT::get, TENANT::set);
        }
    }

    @Idempotent(
            name = "checkout",
            key = "#cart.id",
            durable = true,
            steps = {"reserve", "release", "charge", "refund", "ship"},
            rejections = Declined.class,
            harmless = Unreachable.class,
            waitFor = "${checkout.wait:1m}")
    public String checkOut(Cart cart) {
        return work(cart);
    }

    @Idempotent(
            name = "submit",
            key = "#cart.id",
            durable = true,
            steps = {"reserve", "release", "charge", "refund", "ship"},
            rejections = Declined.class,
            harmless = Unreachable.class)
    public void submit(Cart cart) {
        work(cart);
    }

    /** Returns one column of a cart's effects, in their order. */
    public List<String> effects(String column, String cart) {
        return jdbc.queryForList("SELECT " + column + " FROM effect WHERE cart = ? ORDER BY n", String.class, cart);
    }

    private String work(Cart cart) {
        CurrentCall.run(reserve, connection -> effect(cart, "reserve", 1));
        CurrentCall.onUndo(release, connection -> effect(cart, "release", null));
        String receipt = CurrentCall.run(charge, attempt -> effect(cart, "charge", cart.item() + " charged"));
        CurrentCall.onUndo(refund, attempt -> {
            CurrentCall.attempt();
            return effect(cart, "refund", null);
        });
        CurrentCall.run(ship, connection -> effect(cart, "ship", null));
        return receipt;
    }

    private <R> R effect(Cart cart, String step, R result) {
        BEFORE.getOrDefault(cart.id() + step, () -> {}).run();
        jdbc.update(
                "INSERT INTO effect SELECT count(*), ?, ?, ? FROM effect WHERE cart = ?",
                cart.id(),
                step,
                who(),
                cart.id());
        return result;
    }

    private static String who() {
        Authentication user = SecurityContextHolder.getContext().getAuthentication();
        return (user == null
                        ? "nobody"
                        : user.getPrincipal() + " " + user.getAuthorities() + " " + user.getCredentials())
                + " of " + TENANT.get() + " in " + MDC.get("traceId")
                + (RequestContextHolder.getRequestAttributes() == null ? "" : " with a request");
    }

    static void failUntilMended(String cart, String step) {
        BEFORE.put(cart + step, () -> {
            Runs.count(cart + step);
            throw new Unreachable();
        });
    }

    static void failOnce(String cart, String step) {
        BEFORE.put(cart + step, () -> {
            mend(cart, step);
            throw new Unreachable();
        });
    }

    static void mend(String cart, String step) {
        BEFORE.remove(cart + step);
    }

    /** Runs as a buyer of the tenant acme, in the trace t1. */
    static <V> V as(String name, Supplier<V> work) {
        User user = new User(name, PASSWORD, AuthorityUtils.createAuthorityList("ROLE_BUYER"));
        SecurityContextHolder.getContext()
                .setAuthentication(
                        UsernamePasswordAuthenticationToken.authenticated(user, PASSWORD, user.getAuthorities()));
        TENANT.set("acme");
        MDC.put("traceId", "t1");
        try {
            return work.get();
        } finally {
            SecurityContextHolder.clearContext();
            TENANT.remove();
            MDC.clear();
        }
    }

    static void awaitState(IdempotentCall call, State state) {
        awaitTrue(() -> call.status().state() == state);
    }

    static void awaitTrue(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(2))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .until(condition);
    }
}
