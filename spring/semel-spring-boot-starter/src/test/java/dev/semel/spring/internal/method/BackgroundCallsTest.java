package dev.semel.spring.internal.method;

import static dev.semel.spring.internal.tenant.TenantShop.TENANT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.KeyReusedException;
import dev.semel.RecordInfo;
import dev.semel.Records;
import dev.semel.Resolution;
import dev.semel.Resolver;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.spring.Bank;
import dev.semel.spring.Contexts;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.DownstreamKeyInterceptor;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import dev.semel.spring.internal.tenant.TenantShop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.messaging.handler.annotation.MessageExceptionHandler;
import org.springframework.messaging.handler.annotation.MessageMapping;
import org.springframework.messaging.handler.invocation.InvocableHandlerMethod;
import org.springframework.messaging.simp.SimpMessageType;
import org.springframework.messaging.simp.SimpMessagingTemplate;
import org.springframework.messaging.simp.annotation.support.SimpAnnotationMethodMessageHandler;
import org.springframework.messaging.support.ExecutorSubscribableChannel;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.scheduling.support.ScheduledMethodRunnable;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.concurrent.DelegatingSecurityContextCallable;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.stereotype.Controller;
import org.springframework.web.client.RestClient;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Calls and requests that are made on other threads than the first caller's. */
class BackgroundCallsTest {
    private static final Step.Outside<String> CHARGE = Step.outside("charge", Codec.string());
    private static final Step.Outside<String> SHIP = Step.outside("ship", Codec.string());
    private static final Executor POOL = ForkJoinPool.commonPool();

    @AutoClose
    private static final Bank BANK = newBank();

    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT = Contexts.start(
            new String[0],
            List.of("semel.store=memory", "semel.sweep-interval=20ms"),
            Secured.class,
            Checkout.class,
            TenantShop.WithContext.class);

    private final Checkout checkout = CONTEXT.getBean(Checkout.class);
    private final String key = Runs.newKey();

    @EnableMethodSecurity
    static class Secured {
        @Bean
        Step.Outside<String> charge() {
            return CHARGE;
        }

        @Bean
        Step.Outside<String> ship() {
            return SHIP;
        }

        @Bean
        Resolver<String> search() {
            return inquiry -> Resolution.happened(send(BANK));
        }
    }

    static class Checkout {
        @Idempotent(
                name = "checkout",
                key = "#key",
                steps = {"charge", "ship"},
                harmless = ConnectException.class)
        public String buy(String key, int amount) throws ConnectException {
            CurrentCall.run(CHARGE, attempt -> "charge " + Runs.count(key));
            return CurrentCall.run(SHIP, attempt -> {
                if (Runs.count("ship " + key) == 1) {
                    throw new ConnectException();
                }
                return "shipped for " + TENANT.get();
            });
        }

        @Idempotent(name = "note", key = "#key")
        public int note(String key) {
            return Runs.count(key);
        }

        @Idempotent(name = "pay", key = "#key", fingerprint = "''", caller = "'shop'")
        public String pay(String key, Supplier<String> work) {
            return work.get();
        }

        @Idempotent(name = "search", key = "#key", caller = "'shop'", resolver = "search")
        public String lose(String key) {
            throw new IllegalStateException("no answer");
        }
    }

    @Test
    void refusesAJobThatDoesNotSayWhoseCallItMakes() throws Exception {
        interruptAnnsCall();

        assertThatThrownBy(() -> TenantShop.as("acme", () -> checkout.buy(key, 5)))
                .hasMessageContainingAll("caller", "CurrentCall.resume");
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void letsAMessageListenerCallWithoutAPrincipal() throws Exception {
        Callable<Integer> listener = () -> checkout.note(key);
        InvocableHandlerMethod handler = new InvocableHandlerMethod(listener, Callable.class.getMethod("call"));

        assertThat(List.of(handler.invoke(new GenericMessage<>("")), handler.invoke(new GenericMessage<>(""))))
                .containsExactly(1, 1);
    }

    @Controller
    record Chat(Checkout checkout, List<String> answers) {
        @MessageMapping("/note")
        void note(String key) {
            answers.add("note " + checkout.note(key));
        }

        @MessageExceptionHandler
        void refused(IllegalStateException refusal) {
            answers.add(refusal.getMessage());
        }
    }

    @Test
    void doesNotTakeAWebSocketUserForAMessageListener() {
        List<String> answers = new ArrayList<>();
        ExecutorSubscribableChannel channel = new ExecutorSubscribableChannel();
        SimpAnnotationMethodMessageHandler stomp =
                new SimpAnnotationMethodMessageHandler(channel, channel, new SimpMessagingTemplate(channel));
        try (GenericApplicationContext chat = new GenericApplicationContext()) {
            chat.registerBean(Chat.class, () -> new Chat(checkout, answers));
            chat.refresh();
            stomp.setApplicationContext(chat);
            stomp.afterPropertiesSet();

            stomp.handleMessage(MessageBuilder.withPayload(key)
                    .setHeader("simpDestination", "/note")
                    .setHeader("simpMessageType", SimpMessageType.MESSAGE)
                    .setHeader("simpSessionId", "1")
                    .setHeader("simpSessionAttributes", new HashMap<>())
                    .build());
        }

        assertThat(answers).singleElement().asString().contains("Give the method a caller");
    }

    @Test
    void refusesADownstreamRequestOnAThreadThatHasLostItsCall() throws IOException {
        try (Bank bank = new Bank()) {
            assertThatThrownBy(() -> checkout.pay(key, () -> inPool(() -> send(bank))))
                    .hasMessageContaining("CurrentCall.carryTo");
            assertThat(bank.keys()).isEmpty();
        }
    }

    @Test
    void letsAScheduledJobAndAResolverSendWithoutAKey() throws Exception {
        Runnable work = () -> send(BANK);
        Runnable job = new ScheduledMethodRunnable(work, Runnable.class.getMethod("run"));
        CompletableFuture.runAsync(job).join();
        assertThatThrownBy(() -> checkout.lose(key)).hasMessage("no answer");

        await().atMost(Duration.ofMinutes(1)).until(() -> BANK.keys().size() == 2);
        assertThat(BANK.keys()).containsOnly("none");
    }

    @Test
    void sendsTheKeyFromATaskThatIsGivenTheCall() throws IOException {
        try (Bank bank = new Bank()) {
            String downstreamKey = checkout.pay(
                    key,
                    () -> CompletableFuture.supplyAsync(() -> send(bank), CurrentCall.carryTo(POOL))
                            .thenApplyAsync(sent -> CurrentCall.attempt().downstreamKey(), CurrentCall.carryTo(POOL))
                            .join());
            CompletableFuture.supplyAsync(() -> send(bank), CurrentCall.carryTo(POOL))
                    .join();

            assertThat(bank.keys()).containsExactly(downstreamKey, "none");
        }
    }

    @Test
    void resumesAUsersCallByItsRecord() throws Exception {
        RecordInfo record = interruptAnnsCall();

        assertThat(CurrentCall.resume(record, () -> checkout.buy(key, 5))).isEqualTo("shipped for acme");

        assertThat(asAnn(() -> checkout.buy(key, 5))).isEqualTo("shipped for acme");
        assertThat(List.of(Runs.of(key), Runs.of("ship " + key))).containsExactly(1, 2);
    }

    @Test
    void resumesNoOtherCallThanTheRecords() {
        RecordInfo record = interruptAnnsCall();

        assertThatThrownBy(() -> CurrentCall.resume(record, () -> checkout.buy(key, 6)))
                .isInstanceOf(KeyReusedException.class);
        assertThatThrownBy(() -> CurrentCall.resume(record, () -> checkout.buy(key + 1, 5)))
                .hasMessageContaining("cannot resume");
        assertThatThrownBy(() -> asAnn(() -> CurrentCall.resume(record, () -> checkout.note(key))))
                .hasMessageContaining("caller expression");
        assertThat(List.of(Runs.of(key), Runs.of(key + 1))).containsExactly(1, 0);
    }

    @Test
    void doesNotRunAfreshForARecordThatIsGone() {
        assertThatThrownBy(() -> checkout.pay(key, () -> {
                    throw new IllegalStateException("no answer");
                }))
                .hasMessage("no answer");
        Records records = CONTEXT.getBean(Semel.class).records();
        RecordInfo record = records.find("pay", Call.of(key).caller("shop")).orElseThrow();
        records.forceNotHappened(record.id(), "test");

        assertThatThrownBy(() -> CurrentCall.resume(record, () -> checkout.pay(key, () -> "paid")))
                .hasMessageContaining("no longer exists");
    }

    private RecordInfo interruptAnnsCall() {
        assertThatThrownBy(() -> asAnn(() -> checkout.buy(key, 5))).isInstanceOf(ConnectException.class);
        return CONTEXT.getBean(Semel.class).records().list(State.INTERRUPTED, null, 100).items().stream()
                .filter(record -> record.key().equals(key))
                .findFirst()
                .orElseThrow();
    }

    /** In a web request, whose header binds the record to a credential. */
    private static <V> V asAnn(Callable<V> work) throws Exception {
        SecurityContextImpl ann = new SecurityContextImpl(new TestingAuthenticationToken("ann", "", "BUYER"));
        MockHttpServletRequest request = new MockHttpServletRequest();
        request.addHeader("X-Account", "north");
        RequestContextHolder.setRequestAttributes(new ServletRequestAttributes(request));
        try {
            return TenantShop.as("acme", new DelegatingSecurityContextCallable<>(work, ann));
        } finally {
            RequestContextHolder.resetRequestAttributes();
        }
    }

    private static String inPool(Supplier<String> task) {
        return CompletableFuture.supplyAsync(task).join();
    }

    private static String send(Bank bank) {
        RestClient.builder()
                .requestFactory(new SimpleClientHttpRequestFactory())
                .requestInterceptor(new DownstreamKeyInterceptor())
                .build()
                .post()
                .uri(bank.uri())
                .retrieve()
                .toBodilessEntity();
        return "sent";
    }

    private static Bank newBank() {
        try {
            return new Bank();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
