package dev.semel.spring.internal.result;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.semel.ResultUnavailableException;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.JsonCodecs;
import dev.semel.spring.Runs;
import dev.semel.spring.StringId;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.ResponseEntity;

public class ResultsTest {
    private static final Invoice INVOICE = new Invoice(
            9007199254740993L,
            Instant.parse("2026-01-02T03:04:05.123456789Z"),
            OffsetDateTime.parse("2026-01-02T03:04:05+08:00"),
            new BigDecimal("12345678901234567890.10"));

    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT = Contexts.start(
            new String[] {"Jackson"},
            List.of("semel.store=memory", "spring.jackson.property-naming-strategy=SNAKE_CASE"),
            Results.class,
            Invoices.class);

    private final Results results = CONTEXT.getBean(Results.class);
    private final String key = Runs.newKey();

    record Invoice(@StringId long id, Instant paidAt, OffsetDateTime dueAt, BigDecimal total) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(Card.class))
    interface Means {}

    record Card(String number) implements Means {}

    record Lossy(@JsonIgnore long id) {}

    /** Has no property that a mapper could write without failing. */
    public static class Unwritable {
        public String getValue() {
            throw new IllegalStateException("lazy");
        }
    }

    static class Results {
        @Idempotent(name = "list", key = "#key")
        List<Invoice> list(String key) {
            return once(key, List.of(INVOICE));
        }

        @Idempotent(name = "map", key = "#key")
        Map<Long, Set<Invoice>> map(String key) {
            return once(key, Map.of(1L, Set.of(INVOICE)));
        }

        @Idempotent(name = "loose", key = "#key")
        Map<String, Object> loose(String key) {
            return once(key, Map.of("total", INVOICE.total()));
        }

        @Idempotent(name = "present", key = "#key")
        Optional<Invoice> present(String key) {
            return once(key, Optional.of(INVOICE));
        }

        @Idempotent(name = "empty", key = "#key")
        Optional<Invoice> empty(String key) {
            return once(key, Optional.empty());
        }

        @Idempotent(name = "means", key = "#key")
        List<? extends Means> means(String key) {
            return once(key, List.of(new Card("4242")));
        }

        @Idempotent(name = "array", key = "#key")
        Invoice[] array(String key) {
            return once(key, new Invoice[] {INVOICE});
        }

        @Idempotent(name = "bytes", key = "#key")
        byte[] bytes(String key) {
            return once(key, new byte[] {0, -1});
        }

        @Idempotent(name = "entity", key = "#key")
        ResponseEntity<List<Invoice>> entity(String key) {
            return once(
                    key,
                    ResponseEntity.status(201).header("Link", "<a>, <b>", "<c>").body(List.of(INVOICE)));
        }

        @Idempotent(name = "bodiless", key = "#key")
        ResponseEntity<Void> bodiless(String key) {
            return once(key, ResponseEntity.noContent().build());
        }

        @Idempotent(name = "cookie", key = "#key")
        ResponseEntity<String> cookie(String key) {
            return once(
                    key,
                    ResponseEntity.ok().header("Set-Cookie", "session=secret").body(""));
        }

        @Idempotent(name = "null", key = "#key")
        Invoice none(String key) {
            return once(key, null);
        }

        @Idempotent(name = "zero", key = "#key")
        long zero(String key) {
            return once(key, 0L);
        }

        @Idempotent(name = "false", key = "#key")
        boolean no(String key) {
            return once(key, false);
        }

        @Idempotent(name = "void", key = "#key")
        void nothing(String key) {
            Runs.count(key);
        }

        @Idempotent(name = "lossy", key = "#key")
        Lossy lossy(String key) {
            return new Lossy(42);
        }

        @Idempotent(name = "unwritable", key = "#key")
        Unwritable unwritable(String key) {
            return once(key, new Unwritable());
        }

        private static <T> T once(String key, T result) {
            Runs.count(key);
            return result;
        }
    }

    abstract static class Copier<T> {
        @Idempotent(name = "inherited", key = "#key")
        List<T> copy(String key, T value) {
            return Results.once(key, List.of(value));
        }
    }

    static class Invoices extends Copier<Invoice> {}

    static Stream<Named<BiFunction<Results, String, Object>>> kinds() {
        return Stream.of(
                Named.of("a list of records", Results::list),
                Named.of("a map of sets", Results::map),
                Named.of("a map of any JSON", Results::loose),
                Named.of("a present Optional", Results::present),
                Named.of("an empty Optional", Results::empty),
                Named.of("subtypes under a wildcard", Results::means),
                Named.of("an array", Results::array),
                Named.of("bytes", Results::bytes),
                Named.of("an entity with repeated headers", Results::entity),
                Named.of("an entity without a body", Results::bodiless),
                Named.of("null", Results::none),
                Named.of("zero", Results::zero),
                Named.of("false", Results::no));
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void replaysAnEqualValue(BiFunction<Results, String, Object> method) {
        Object first = method.apply(results, key);

        assertThat(method.apply(results, key)).isEqualTo(first);
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void runsAVoidMethodOnce() {
        results.nothing(key);
        results.nothing(key);

        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void resolvesTheTypeVariablesOfAnInheritedMethod() {
        Invoices invoices = CONTEXT.getBean(Invoices.class);
        invoices.copy(key, INVOICE);

        assertThat(invoices.copy(key, INVOICE)).containsExactly(INVOICE);
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void doesNotStoreCookies() {
        assertThat(results.cookie(key).getHeaders().getFirst("Set-Cookie")).isNotNull();
        assertThat(results.cookie(key)).isEqualTo(ResponseEntity.ok(""));
    }

    @Test
    void neverRunsAgainForAResultThatCannotBeEncoded() {
        assertThat(results.unwritable(key)).isNotNull();

        assertThatThrownBy(() -> results.unwritable(key)).isInstanceOf(ResultUnavailableException.class);
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void saysOnTheFirstCallWhereAReplayWouldDiffer(CapturedOutput log) {
        Contexts.inMemory(Results.class).run(context -> {
            Results fresh = context.getBean(Results.class);
            assertThat(kinds().map(kind -> kind.getPayload().apply(fresh, key))).isNotEmpty();
            assertThat(log.getAll()).doesNotContain("ERROR");

            fresh.lossy(key);

            assertThat(log.getAll()).contains("Results.lossy will be told", "reads back differently in id");
        });
    }

    @Test
    void usesTheApplicationsOwnMapper() throws Exception {
        byte[] stored = CONTEXT.getBean(JsonCodecs.class).of(Invoice.class).encode(INVOICE);

        assertThat(new String(stored, UTF_8)).contains("\"paid_at\"", "\"id\":\"9007199254740993\"");
    }

    @Test
    void bringsAMapperToAnApplicationThatHasNone() {
        Contexts.inMemory(Results.class).run(context -> {
            Results plain = context.getBean(Results.class);
            plain.list(key);

            assertThat(plain.list(key)).containsExactly(INVOICE);
            assertThat(Runs.of(key)).isOne();
        });
    }
}
