package dev.semel.spring.internal.advice;

import dev.semel.Resolution;
import dev.semel.Resolver;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.internal.method.KeysTest;
import dev.semel.spring.internal.method.LeasedTest;
import dev.semel.spring.internal.result.ReplayedResultsTest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.InputStream;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.springframework.context.annotation.Bean;
import org.springframework.data.domain.Page;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.context.request.async.DeferredResult;
import reactor.core.publisher.Mono;

/** Beans whose method {@code run} cannot work, each with what the failure must say. */
public final class Mistakes {
    private Mistakes() {}

    @Retention(RetentionPolicy.RUNTIME)
    public @interface Says {
        String value();

        boolean sql() default false;
    }

    @Says("#idd is not one of its parameters, which are [id]")
    static class Misspelt {
        @Idempotent(name = "n", key = "'order:' + #idd")
        void run(String id) {}
    }

    @Says("Request has no public property idd")
    static class MisspeltProperty {
        @Idempotent(name = "n", key = "#request.parent.idd")
        void run(KeysTest.Request request) {}
    }

    @Says("Write an argument as #name")
    static class BareName {
        @Idempotent(name = "n", key = "id")
        void run(String id) {}
    }

    @Says("has a caller")
    static class Unparsable {
        @Idempotent(name = "n", key = "#id", caller = "#id +")
        void run(String id) {}
    }

    @Says("no bean named keys")
    static class UnknownBean {
        @Idempotent(name = "n", key = "@keys.of(#id)")
        void run(String id) {}
    }

    @Says("every call would share")
    static class ConstantKey {
        @Idempotent(name = "n", key = "'id'")
        void run(String id) {}
    }

    @Says("operation's name")
    static class Nameless {
        @Idempotent(name = " ", key = "#id")
        void run(String id) {}
    }

    @Says("the filter's names")
    static class Reserved {
        @Idempotent(name = "http", key = "#id")
        void run(String id) {}
    }

    @Says("is private")
    static class Private {
        @Idempotent(name = "n", key = "#id")
        @SuppressWarnings("unused")
        private void run(String id) {}
    }

    @Says("is final")
    static class Final {
        @Idempotent(name = "n", key = "#id")
        final void run(String id) {}
    }

    @Says("is static")
    static class Static {
        @Idempotent(name = "n", key = "#id")
        static void run(String id) {}
    }

    @Says("cannot see it end")
    static class Reactive {
        @Idempotent(name = "n", key = "#id")
        Mono<String> run(String id) {
            return Mono.empty();
        }
    }

    @Says("cannot see it end")
    static class Deferred {
        @Idempotent(name = "n", key = "#id")
        DeferredResult<String> run(String id) {
            return new DeferredResult<>();
        }
    }

    @Says("cannot see it end")
    static class PlainFuture {
        @Idempotent(name = "n", key = "#id")
        Future<String> run(String id) {
            return new CompletableFuture<>();
        }
    }

    @Says("cannot be read back")
    static class UnknownBody {
        @Idempotent(name = "n", key = "#id")
        ResponseEntity<?> run(String id) {
            return ResponseEntity.ok(id);
        }
    }

    @Says("missing from a replay")
    static class OwnResponse {
        @Idempotent(name = "n", key = "#id")
        void run(String id, HttpServletResponse response) {}
    }

    @Says("using it up")
    static class StreamArgument {
        @Idempotent(name = "n", key = "#id")
        void run(String id, InputStream body) {}
    }

    record Upload(String name, List<InputStream> pages) {}

    @Says("#upload.pages holds a java.io.InputStream")
    static class NestedStream {
        @Idempotent(name = "n", key = "#id")
        void run(String id, Upload upload) {}
    }

    @Says("#upload.pages holds a java.io.InputStream")
    static class StreamInFingerprint {
        @Idempotent(name = "n", key = "#id", fingerprint = "{#id, #upload.pages}")
        void run(String id, Upload upload) {}
    }

    @Says("mark it @NotCompared")
    static class FunctionArgument {
        @Idempotent(name = "n", key = "#id")
        void run(String id, Supplier<String> amount) {}
    }

    @Says("whose body no parameter takes")
    static class RawRequest {
        @Idempotent(name = "n", key = "#id")
        void run(String id, HttpServletRequest request) {}
    }

    @Says("cannot construct org.springframework.data.domain.Page")
    public static class PageResult {
        @Idempotent(name = "n", key = "#id")
        Page<String> run(String id) {
            return Page.empty();
        }
    }

    @Says("cannot construct dev.semel.spring.internal.result.ReplayedResultsTest$Answer")
    public static class SealedResult {
        @Idempotent(name = "n", key = "#id")
        ResponseEntity<ReplayedResultsTest.Answer> run(String id) {
            return ResponseEntity.ok(new ReplayedResultsTest.Accepted(1));
        }
    }

    record Answers(Map<String, List<ReplayedResultsTest.Answer>> byItem) {}

    @Says("cannot construct dev.semel.spring.internal.result.ReplayedResultsTest$Answer")
    public static class NestedSealedResult {
        @Idempotent(name = "n", key = "#id")
        Optional<Answers> run(String id) {
            return Optional.empty();
        }
    }

    @Says("Predicate bean named absent")
    static class NoPredicate {
        @Idempotent(name = "n", key = "#id", harmlessWhen = "absent")
        void run(String id) {}
    }

    @Says("also thrown for a timeout")
    static class HarmlessWrapper {
        @Idempotent(name = "n", key = "#id", harmless = ResourceAccessException.class)
        void run(String id) {}
    }

    @Says(value = "cannot use harmlessWhen", sql = true)
    static class NeverHarmless {
        @Transactional
        @Idempotent(name = "n", key = "#id", harmlessWhen = "any")
        void run(String id) {}
    }

    @Says("Give it a caller")
    static class AsyncWithoutCaller {
        @Async
        @Idempotent(name = "n", key = "#id")
        void run(String id) {}
    }

    @Says("needs a unit")
    static class Unitless {
        @Idempotent(name = "n", key = "#id", retention = "24")
        void run(String id) {}
    }

    @Says("soon")
    static class BadDuration {
        @Idempotent(name = "n", key = "#id", waitFor = "soon")
        void run(String id) {}
    }

    @Says("Codec<OverLimit>")
    static class LossyRejection {
        @Idempotent(name = "n", key = "#id", rejections = LeasedTest.OverLimit.class)
        void run(String id) {}
    }

    @Says("optimistic")
    static class OptimisticWithoutTransaction {
        @Idempotent(name = "n", key = "#id", optimistic = true)
        void run(String id) {}
    }

    @Says("Resolver bean named absent")
    static class NoResolver {
        @Idempotent(name = "n", key = "#id", resolver = "absent")
        void run(String id) {}
    }

    @Says("answers with java.lang.Integer")
    static class WrongResolver {
        @Idempotent(name = "n", key = "#id", resolver = "numbers")
        String run(String id) {
            return id;
        }

        @Bean
        static Resolver<Integer> numbers() {
            return inquiry -> Resolution.unknown();
        }
    }

    @Says("cannot use rerunWithin, because it has a resolver")
    static class TwoDoubtPolicies {
        @Idempotent(name = "n", key = "#id", resolver = "absent", rerunWithin = "1h")
        void run(String id) {}
    }

    @Says("cannot use keyOptional, because it has steps")
    static class StepsWithoutKey {
        @Idempotent(name = "n", key = "#id", keyOptional = true, steps = "absent")
        void run(String id) {}
    }

    @Says("cannot use settle")
    static class SettleAlone {
        @Idempotent(name = "n", key = "#id", settle = "1s")
        void run(String id) {}
    }

    @Says("no proxy opens that transaction")
    static class NoTransactionAdvice {
        @Transactional
        @Idempotent(name = "n", key = "#id")
        void run(String id) {}
    }

    @Says(value = "read-only", sql = true)
    static class ReadOnly {
        @Transactional(readOnly = true)
        @Idempotent(name = "n", key = "#id")
        void run(String id) {}
    }

    @Says(value = "cannot use rerunWithin", sql = true)
    static class NeverInDoubt {
        @Transactional
        @Idempotent(name = "n", key = "#id", rerunWithin = "1h")
        void run(String id) {}
    }

    @Says(value = "after the commit", sql = true)
    static class TransactionalFuture {
        @Transactional
        @Idempotent(name = "n", key = "#id")
        CompletableFuture<String> run(String id) {
            return new CompletableFuture<>();
        }
    }

    @Says(value = "does not manage the DataSource", sql = true)
    static class OtherDatabase {
        @Transactional("other")
        @Idempotent(name = "n", key = "#id")
        void run(String id) {}

        @Bean
        static PlatformTransactionManager other() {
            return new JdbcTransactionManager(new DriverManagerDataSource(Contexts.newH2()));
        }
    }
}
