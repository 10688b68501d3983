package dev.semel.spring;

import dev.semel.Resolution;
import dev.semel.Resolver;
import jakarta.servlet.http.HttpServletResponse;
import java.io.InputStream;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.context.request.async.DeferredResult;
import reactor.core.publisher.Mono;

/** Beans whose method {@code run} cannot work, each with what the failure must say. */
final class Mistakes {
    private Mistakes() {}

    @Retention(RetentionPolicy.RUNTIME)
    @interface Says {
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

    @Says("no use for settle")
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

    @Says(value = "no use for rerunWithin", sql = true)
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
