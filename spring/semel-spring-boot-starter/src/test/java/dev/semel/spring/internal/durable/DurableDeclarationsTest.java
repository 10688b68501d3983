package dev.semel.spring.internal.durable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.semel.Codec;
import dev.semel.Step;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.NotCompared;
import dev.semel.spring.internal.tenant.TenantShop;
import jakarta.servlet.http.HttpServletRequest;
import java.io.InputStream;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Scope;
import org.springframework.scheduling.annotation.Async;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.CookieValue;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.multipart.MultipartFile;

/** Durable methods that could not be finished on another node stop start-up. */
class DurableDeclarationsTest {

    @Retention(RetentionPolicy.RUNTIME)
    @Idempotent(name = "pay", key = "#key", durable = true, steps = "charge")
    @interface Durable {}

    record Account(String name, String password) {}

    record Order(List<UserDetails> buyers) {}

    interface Price {}

    static class Sound {
        @Durable
        public void pay(String key) {}
    }

    static class TakesARequest {
        @Durable
        public void pay(String key, @NotCompared HttpServletRequest request) {}
    }

    static class TakesAStream {
        @Durable
        public void pay(String key, @NotCompared InputStream body) {}
    }

    static class TakesUploads {
        @Durable
        public void pay(String key, MultipartFile[] files) {}
    }

    static class HoldsUsers {
        @Durable
        public void pay(String key, Order order) {}
    }

    static class TakesTheUser {
        @Durable
        public void pay(String key, @AuthenticationPrincipal Account account) {}
    }

    static class TakesAToken {
        @Durable
        public void pay(String key, @RequestHeader("Authorization") String token) {}
    }

    static class TakesAllHeaders {
        @Durable
        public void pay(String key, @RequestHeader Map<String, String> headers) {}
    }

    static class TakesACookie {
        @Durable
        public void pay(String key, @CookieValue String session) {}
    }

    static class TakesAnInterface {
        @Durable
        public void pay(String key, List<Price> prices) {}
    }

    static class HasNoSteps {
        @Idempotent(name = "pay", key = "#key", durable = true)
        public void pay(String key) {}
    }

    static class ReturnsAFuture {
        @Durable
        public CompletableFuture<String> pay(String key) {
            return new CompletableFuture<>();
        }
    }

    @Async
    static class Asynchronous extends Sound {}

    @Scope("prototype")
    static class Prototype extends Sound {}

    static class InATransaction {
        @Durable
        @Transactional
        public void pay(String key) {}
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments(TakesARequest.class, "#request: its HttpServletRequest would not exist on another node"),
                arguments(TakesAStream.class, "#body: its InputStream would not exist"),
                arguments(TakesUploads.class, "#files: its MultipartFile would not exist"),
                arguments(HoldsUsers.class, "#order: its UserDetails may hold a credential"),
                arguments(TakesTheUser.class, "#account: the user's object may hold a credential"),
                arguments(TakesAToken.class, "#token: it may hold a credential"),
                arguments(TakesAllHeaders.class, "#headers: it may hold a credential"),
                arguments(TakesACookie.class, "#session: it may hold a credential"),
                arguments(TakesAnInterface.class, "#prices: the JSON mapper cannot construct"),
                arguments(HasNoSteps.class, "has no steps"),
                arguments(ReturnsAFuture.class, "Make it void"),
                arguments(Asynchronous.class, "Make it void"),
                arguments(Prototype.class, "is not a singleton"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void namesTheMethodAndTheCause(Class<?> bean, String cause) {
        withStep(Contexts.inMemory(bean))
                .run(context -> assertThat(Contexts.report(context)).contains(bean.getName() + ".pay", cause));
    }

    @Test
    void refusesATransactionAroundTheSteps() {
        withStep(Contexts.on(Contexts.newH2()).withUserConfiguration(InATransaction.class))
                .run(context -> assertThat(Contexts.report(context)).contains("is durable and @Transactional"));
    }

    @Test
    void refusesWhereOnlyHibernateKnowsTheTenant() {
        ApplicationContextRunner runner = withStep(Contexts.inMemory(Sound.class, TenantShop.HibernateTenant.class));

        runner.run(context ->
                assertThat(Contexts.report(context)).contains("durable work without its tenant", "CallContext"));
        runner.withUserConfiguration(TenantShop.WithContext.class)
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void namesAPropertyThatIsOutOfRange() {
        Contexts.inMemory()
                .withPropertyValues("semel.durable.max-input-size=4GB")
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("max-input-size"));
    }

    private static ApplicationContextRunner withStep(ApplicationContextRunner runner) {
        return runner.withBean("charge", Step.class, () -> Step.outside("charge", Codec.none()));
    }
}
