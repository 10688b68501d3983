package dev.semel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** What an attempt in the background has of the thread that the application would have run it on. */
class DurableThreadTest extends DurableFixture {
    private final ThreadLocal<String> user = new ThreadLocal<>();
    private final ThreadLocal<String> tenant = new ThreadLocal<>();

    @Test
    void aCallInsideAStepHasOneCallerInEveryAttemptThoughTheContextHasNoSetter() {
        Semel node = node(builder -> builder.callContext(CallContext.ofCaller(user::get)));
        Operation<String> pay = node.operation("pay", Codec.string()).build();
        AtomicBoolean failed = new AtomicBoolean();
        DurableOperation<String, String> checkout = define(node)
                .steps(CHARGE)
                .build((cart, steps) -> steps.run(CHARGE, attempt -> {
                    String receipt = pay.run(Call.of(steps.key()), effect("charge"));
                    if (!failed.getAndSet(true)) {
                        throw new Unreachable();
                    }
                    return receipt;
                }));

        user.set("alice");
        checkout.run(Call.of("order-1"), "tea");
        assertEffects("charge");

        user.set("bob");
        checkout.submit(Call.of("order-1"), "tea");
        checkout.run(Call.of("order-1"), "tea");
        assertEffects("charge", "charge");

        user.set("carol");
        assertThat(pay.status(Call.of("order-1")).state()).isEqualTo(State.ABSENT);
    }

    @Test
    void aStepThatActsAsAnotherUserCallsAsThatUser() {
        Semel node = node(builder -> builder.callContext(CallContext.ofCaller(user::get)));
        Operation<String> pay = node.operation("pay", Codec.string()).build();
        user.set("alice");

        define(node)
                .steps(CHARGE)
                .build((cart, steps) -> steps.run(CHARGE, attempt -> {
                    user.set("shop");
                    return pay.run(Call.of("fee"), effect("charge"));
                }))
                .run(CALL, "tea");

        assertThat(pay.status(Call.of("fee").caller("shop")).state()).isEqualTo(State.COMPLETED);
    }

    @Test
    void aContextThatWorksOnlyDuringARequestDoesNotStopTheBackground() {
        Semel node =
                node(builder -> builder.callContext(CallContext.ofCaller(() -> Objects.requireNonNull(user.get()))));
        DurableOperation<String, String> checkout = checkout(define(node));

        checkout.submit(CALL, "tea");

        assertThat(checkout.run(CALL, "tea")).isEqualTo("tea charged");
    }

    @Test
    void anInputIsDecodedAsItsTenant() {
        Semel node = node(builder -> builder.callContext(CallContext.ofTenant(tenant::get, tenant::set)));
        Codec<String> sealedForTenant = Codec.of(
                cart -> (tenant.get() + cart).getBytes(UTF_8),
                bytes -> new String(bytes, UTF_8).substring(tenant.get().length()));
        DurableOperation<String, String> checkout = checkout(node.durable("checkout", sealedForTenant, Codec.string())
                .backOff(Duration.ofMillis(1), Duration.ofMillis(1))
                .waitFor(Duration.ofMinutes(1)));
        tenant.set("acme");

        checkout.submit(CALL, "tea");

        assertThat(checkout.run(CALL, "tea")).isEqualTo("tea charged");
    }

    @Test
    void aLargeInputIsDecodedOnceAndAsTheCallsTenant() {
        Semel node = node(builder -> builder.callContext(CallContext.ofTenant(tenant::get, tenant::set)));
        List<String> decodedAs = new CopyOnWriteArrayList<>();
        Codec<String> codec = Codec.of(cart -> cart.getBytes(UTF_8), bytes -> {
            decodedAs.add(tenant.get());
            return "a copy for " + tenant.get();
        });
        DurableOperation<String, String> checkout = checkout(node.durable("checkout", codec, Codec.string()));
        tenant.set("head office");

        assertThat(checkout.run(CALL.tenant("acme"), "x".repeat(100_000))).isEqualTo("a copy for acme charged");
        assertThat(decodedAs).containsExactly("acme");
    }

    @Test
    void aLargeInputThatCannotBeReadBackIsRefused() {
        Codec<String> codec = Codec.of(cart -> cart.getBytes(UTF_8), bytes -> {
            throw new IllegalStateException();
        });
        DurableOperation<String, String> checkout = checkout(semel.durable("checkout", codec, Codec.string()));

        assertThatThrownBy(() -> checkout.run(CALL, "x".repeat(100_000))).isInstanceOf(IllegalArgumentException.class);
        assertThat(checkout.status(CALL).state()).isEqualTo(State.ABSENT);
    }

    @Test
    void theBodyHasTheClassLoaderOfTheThreadThatBuiltIt() throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        try (URLClassLoader application = new URLClassLoader("application", new URL[0], usual)) {
            DurableOperation<String, String> checkout;
            thread.setContextClassLoader(application);
            try {
                checkout = define(semel)
                        .steps(CHARGE)
                        .build((cart, steps) ->
                                Thread.currentThread().getContextClassLoader().getName());
            } finally {
                thread.setContextClassLoader(usual);
            }

            checkout.submit(CALL, "tea");

            assertThat(checkout.run(CALL, "tea")).isEqualTo("application");
        }
    }
}
