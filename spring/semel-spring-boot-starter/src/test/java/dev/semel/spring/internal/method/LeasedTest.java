package dev.semel.spring.internal.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.semel.Codec;
import dev.semel.InDoubtException;
import dev.semel.InProgressException;
import dev.semel.Listener;
import dev.semel.RecordInfo;
import dev.semel.Resolution;
import dev.semel.Resolver;
import dev.semel.spring.Bank;
import dev.semel.spring.Contexts;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.DownstreamKeyInterceptor;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Observations;
import dev.semel.spring.Runs;
import dev.semel.store.Store;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.client.RestClient;

public class LeasedTest {
    private static final Queue<String> OBSERVED = new ConcurrentLinkedQueue<>();

    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT = Contexts.start(
            new String[0],
            List.of("semel.store=memory", "brief=1ms", "semel.sweep-interval=1h"),
            Payments.class,
            Beans.class);

    private final Payments payments = CONTEXT.getBean(Payments.class);
    private final String key = Runs.newKey();

    static class Declined extends Exception {
        Declined(String message) {
            super(message);
        }
    }

    public static class OverLimit extends RuntimeException {
        final int limit;

        OverLimit(int limit) {
            this.limit = limit;
        }
    }

    public static class Payments {
        @Idempotent(
                name = "pay",
                key = "#key",
                fingerprint = "''",
                rejections = {Declined.class, OverLimit.class},
                harmless = ConnectException.class)
        String pay(String key, Callable<String> work) throws Exception {
            Runs.count(key);
            return work.call();
        }

        @Idempotent(name = "asked", key = "#key", reference = "'order ' + #key", resolver = "lookUp", settle = "0s")
        String asked(String key) {
            Runs.count(key);
            throw new IllegalStateException("timeout");
        }

        @Idempotent(name = "rerun", key = "#key", rerunWithin = "1h")
        String rerun(String key) {
            if (Runs.count(key) == 1) {
                throw new IllegalStateException(CurrentCall.attempt().downstreamKey());
            }
            return CurrentCall.attempt().downstreamKey();
        }

        @Idempotent(name = "waited", key = "#key", waitFor = "2m")
        public int waited(String key) {
            int run = Runs.count(key);
            Runs.gate(key).join();
            return run;
        }

        @Idempotent(name = "brief", key = "#key", retention = "${brief}")
        int brief(String key) {
            return Runs.count(key);
        }

        @Idempotent(name = "future", key = "#key", fingerprint = "''", rejections = Declined.class)
        CompletableFuture<List<Instant>> future(String key, CompletableFuture<List<Instant>> work) {
            Runs.count(key
                    + Thread.currentThread().getName()
                    + CurrentCall.attempt().key());
            return work;
        }

        @Async
        @Idempotent(name = "async", key = "#key", caller = "'all'")
        CompletableFuture<Integer> async(String key) {
            int run = Runs.count(key);
            Runs.gate(key).join();
            return CompletableFuture.completedFuture(run);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAsync
    public static class Beans {
        @Bean
        Resolver<String> lookUp() {
            return inquiry -> Resolution.happened("found " + inquiry.reference());
        }

        @Bean
        Codec<OverLimit> overLimit() {
            return Codec.of(thrown -> new byte[] {(byte) thrown.limit}, bytes -> new OverLimit(bytes[0]));
        }

        @Bean
        ObservationRegistry observations() {
            return Observations.into(OBSERVED);
        }
    }

    @Test
    void storesARejection() {
        Callable<String> declined = () -> {
            throw new Declined("no funds");
        };
        assertThatThrownBy(() -> payments.pay(key, declined)).isInstanceOf(Declined.class);

        assertThatThrownBy(() -> payments.pay(key, () -> "paid"))
                .isInstanceOf(Declined.class)
                .hasMessage("no funds");
    }

    @Test
    void storesARejectionWithFieldsThroughItsCodecBean() {
        assertThatThrownBy(() -> payments.pay(key, throwing(new OverLimit(7)))).isInstanceOf(OverLimit.class);

        assertThatThrownBy(() -> payments.pay(key, () -> "paid")).hasFieldOrPropertyWithValue("limit", 7);
    }

    @Test
    void runsAfreshAfterAHarmlessExceptionOrWhenNothingHappened() throws Exception {
        assertThatThrownBy(() -> payments.pay(key, throwing(new ConnectException())))
                .isInstanceOf(ConnectException.class);
        assertThatThrownBy(() -> payments.pay(key, () -> {
                    CurrentCall.attempt().nothingHappened();
                    throw new IOException();
                }))
                .isInstanceOf(IOException.class);

        assertThat(payments.pay(key, () -> "paid")).isEqualTo("paid");
    }

    @Test
    void holdsTheKeyAfterAnyOtherException() {
        IOException timeout = new IOException();
        assertThatThrownBy(() -> payments.pay(key, throwing(timeout))).isSameAs(timeout);

        assertThatThrownBy(() -> payments.pay(key, () -> "paid")).isInstanceOf(InDoubtException.class);
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void asksTheResolverBeanOnARetry() {
        assertThatThrownBy(() -> payments.asked(key)).hasMessage("timeout");

        assertThat(payments.asked(key)).isEqualTo("found order " + key);
    }

    @Test
    void sweepsFromStartUpEvenForALazyBeanThatNobodyHasCalled() {
        assertThatThrownBy(() -> payments.asked(key)).hasMessage("timeout");
        Queue<String> resolved = new ConcurrentLinkedQueue<>();
        Listener listener = new Listener() {
            @Override
            public void resolved(RecordInfo record, Resolution.Kind kind, String source) {
                resolved.add(record.key() + " by " + source);
            }
        };

        Contexts.runner()
                .withInitializer(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                .withPropertyValues("semel.sweep-interval=10ms", "brief=1s")
                .withBean(
                        "store", Store.class, () -> CONTEXT.getBean(Store.class), bean -> bean.setDestroyMethodName(""))
                .withBean(Listener.class, () -> listener)
                .withUserConfiguration(Payments.class, Beans.class)
                .run(context ->
                        await().atMost(Duration.ofMinutes(1)).until(() -> resolved.contains(key + " by sweep")));
    }

    @Test
    void rerunsUnderTheSameDownstreamKey() {
        Throwable first = catchThrowable(() -> payments.rerun(key));

        assertThat(payments.rerun(key)).isEqualTo(first.getMessage());
    }

    @Test
    void givesWaitingDuplicatesTheFirstResult() {
        List<CompletableFuture<Integer>> calls = IntStream.range(0, 8)
                .mapToObj(i ->
                        CompletableFuture.supplyAsync(() -> payments.waited(key), task -> new Thread(task).start()))
                .toList();
        Runs.awaitFirst(key);
        Runs.gate(key).complete(null);

        assertThat(calls).map(CompletableFuture::join).containsOnly(1);
    }

    @Test
    void readsRetentionFromAPlaceholder() {
        await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(2)).until(() -> payments.brief(key) > 1);
    }

    @Test
    void recordsAFutureWhenItCompletesAndStartsItOnTheCallersThread() {
        CompletableFuture<List<Instant>> work = new CompletableFuture<>();
        CompletableFuture<List<Instant>> first = payments.future(key, work);
        assertThatThrownBy(payments.future(key, work)::join).hasCauseInstanceOf(InProgressException.class);

        work.complete(List.of(Instant.EPOCH));

        assertThat(first.join()).containsExactly(Instant.EPOCH);
        assertThat(payments.future(key, new CompletableFuture<>()).join()).containsExactly(Instant.EPOCH);
        assertThat(Runs.of(key + Thread.currentThread().getName() + key)).isOne();
    }

    @Test
    void treatsAFuturesFailureAsTheMethodsOwn() {
        String other = Runs.newKey();
        assertThatThrownBy(payments.future(key, CompletableFuture.failedFuture(new Declined("no")))::join)
                .hasCauseInstanceOf(Declined.class);
        assertThatThrownBy(payments.future(other, CompletableFuture.failedFuture(new IOException()))::join)
                .hasCauseInstanceOf(IOException.class);

        assertThatThrownBy(payments.future(key, null)::join).hasCauseInstanceOf(Declined.class);
        assertThatThrownBy(payments.future(other, null)::join).hasCauseInstanceOf(InDoubtException.class);
    }

    @Test
    void recordsAnAsyncMethodWhenItsWorkEnds() {
        CompletableFuture<Integer> first = payments.async(key);
        Runs.awaitFirst(key);
        assertThatThrownBy(payments.async(key)::join).hasCauseInstanceOf(InProgressException.class);

        Runs.gate(key).complete(null);

        assertThat(first.join()).isOne();
        assertThat(payments.async(key).join()).isOne();
    }

    @Test
    void givesANestedCallItsOwnAttemptAndLeavesNoneBehind() throws Exception {
        String keys = payments.pay(
                key,
                () -> payments.pay("inner " + key, () -> CurrentCall.attempt().key()) + ", "
                        + CurrentCall.attempt().key());

        assertThat(keys).isEqualTo("inner " + key + ", " + key);
        assertThatThrownBy(CurrentCall::attempt).hasMessageContaining("no attempt");
    }

    @Test
    void passesTheDownstreamKeyOnForOneRequestAndItsRepeats() throws Exception {
        RestClient client = RestClient.builder()
                .requestFactory(new SimpleClientHttpRequestFactory())
                .requestInterceptor(new DownstreamKeyInterceptor())
                .build();
        try (Bank bank = new Bank()) {
            Function<String, RestClient.RequestBodySpec> charge =
                    amount -> client.post().uri(bank.uri()).body(amount);

            String downstreamKey = payments.pay(key, () -> {
                client.get().uri(bank.uri()).retrieve().toBodilessEntity();
                charge.apply("5").retrieve().toBodilessEntity();
                charge.apply("5").retrieve().toBodilessEntity();
                charge.apply("6").header("Idempotency-Key", "own").retrieve().toBodilessEntity();
                assertThatThrownBy(() -> charge.apply("6").retrieve().toBodilessEntity())
                        .hasMessageContaining("with another request");
                return CurrentCall.attempt().downstreamKey();
            });
            charge.apply("7").retrieve().toBodilessEntity();

            assertThat(bank.keys()).containsExactly("none", downstreamKey, downstreamKey, "own", "none");
        }
    }

    @Test
    void observesEachCallByItsOutcome() throws Exception {
        OBSERVED.clear();
        payments.pay(key, () -> "paid");
        payments.pay(key, () -> "paid");
        assertThatThrownBy(() -> payments.pay(key + 1, throwing(new IOException())));
        assertThatThrownBy(() -> payments.pay(key + 2, throwing(new OverLimit(1))));

        assertThat(OBSERVED)
                .containsExactly(
                        "semel.method leased pay completed",
                        "semel.method leased pay replayed",
                        "semel.method leased pay in-doubt",
                        "semel.method leased pay rejected");
    }

    private static Callable<String> throwing(Exception thrown) {
        return () -> {
            throw thrown;
        };
    }
}
