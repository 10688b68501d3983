package dev.semel.spring.internal.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.semel.ResultUnavailableException;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.JsonCodecs;
import dev.semel.spring.NotCompared;
import dev.semel.spring.Runs;
import dev.semel.spring.internal.advice.Mistakes;
import dev.semel.store.Store;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseBody;

/** A retry gets all that the first caller got, or hears that the result is unavailable. */
public class ReplayedResultsTest {
    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT =
            Contexts.start(new String[] {"Jackson"}, List.of("semel.store=memory"), Results.class);

    private final Results results = CONTEXT.getBean(Results.class);
    private final String key = Runs.newKey();

    record Lossy(String name, @JsonIgnore long id) {}

    record Marked(String name, @JsonIgnore @NotCompared long id) {}

    record Sparse(
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> items) {}

    record Envelope<T>(T data, Object extra) {}

    static class Payment {
        public long amount = 5;
    }

    static class CardPayment extends Payment {
        public String card = "4242";
    }

    static class Unreadable {
        public String getValue() {
            return "a";
        }

        public void setValue(String value) {
            throw new IllegalStateException(value);
        }
    }

    public sealed interface Answer {}

    public record Accepted(long id) implements Answer {}

    record TypedOnProperty(
            @JsonTypeInfo(use = JsonTypeInfo.Id.NAME) @JsonSubTypes(@JsonSubTypes.Type(Accepted.class))
            List<Answer> answers,

            @JsonIgnore Answer unused) {}

    static class Results {
        @Idempotent(name = "lossy", key = "#key", caller = "'ann'")
        Lossy lossy(String key, long id) {
            return once(key, new Lossy("a", id));
        }

        @Idempotent(name = "subclass", key = "#key", caller = "'ann'")
        List<Payment> subclass(String key) {
            return once(key, List.of(new Payment(), new CardPayment()));
        }

        @Idempotent(name = "sparse", key = "#key", caller = "'ann'")
        Optional<Sparse> sparse(String key) {
            return once(key, Optional.of(new Sparse(List.of())));
        }

        @Idempotent(name = "untyped", key = "#key", caller = "'ann'")
        Envelope<String> untyped(String key) {
            return once(key, new Envelope<>("a", new Accepted(1)));
        }

        @Idempotent(name = "entity", key = "#key", caller = "'ann'")
        ResponseEntity<Lossy> entity(String key) {
            return once(key, ResponseEntity.ok(new Lossy("a", 1)));
        }

        @Idempotent(name = "unreadable", key = "#key", caller = "'ann'")
        Unreadable unreadable(String key) {
            return once(key, new Unreadable());
        }

        @Idempotent(name = "marked", key = "#key", caller = "'ann'")
        Marked marked(String key) {
            return once(key, new Marked("a", 1));
        }

        @Idempotent(name = "loose", key = "#key", caller = "'ann'")
        Map<String, Object> loose(String key) {
            return once(
                    key,
                    Map.of(
                            "id",
                            new UUID(1, 2),
                            "at",
                            Instant.EPOCH,
                            "rate",
                            0.1,
                            "count",
                            5L,
                            "tags",
                            new LinkedHashSet<>(List.of("b", "a"))));
        }

        @Idempotent(name = "holding", key = "#key", caller = "'ann'")
        Set<Map<String, Object>> holding(String key, Object value) {
            return once(key, Set.of(Map.of("value", value)));
        }

        @Idempotent(name = "map", key = "#key", caller = "'ann'")
        Map<String, Object> map(String key, Object value) {
            return once(key, Map.of("value", value));
        }

        @Idempotent(name = "typed", key = "#key", caller = "'ann'")
        TypedOnProperty typed(String key) {
            return once(key, new TypedOnProperty(List.of(new Accepted(1)), null));
        }

        @PostMapping("/orders")
        @ResponseBody
        @Idempotent(name = "handler", key = "#key", caller = "'ann'")
        Envelope<Lossy> handler(String key) {
            return once(key, new Envelope<>(new Lossy("a", 1), new Accepted(2)));
        }

        @PostMapping("/payments")
        @ResponseBody
        @Idempotent(name = "lossy-handler", key = "#key", caller = "'ann'")
        Payment lossyHandler(String key) {
            return once(key, new CardPayment());
        }

        private static <T> T once(String key, T result) {
            Runs.count(key);
            return result;
        }
    }

    static Stream<Named<BiFunction<Results, String, Object>>> lossyResults() {
        return Stream.of(
                Named.of("an ignored property", (results, key) -> results.lossy(key, 42)),
                Named.of("a subclass", Results::subclass),
                Named.of("an empty list that comes back as null", Results::sparse),
                Named.of("an object that comes back as a map", Results::untyped),
                Named.of(
                        "a time that loses digits",
                        (results, key) -> results.map(key, Timestamp.from(Instant.ofEpochSecond(1, 1_000)))),
                Named.of("an entity's body", Results::entity),
                Named.of("one that cannot be read", Results::unreadable),
                Named.of("a handler's, whose JSON would be less", Results::lossyHandler));
    }

    @ParameterizedTest
    @MethodSource("lossyResults")
    void tellsARetryThatAResultWhichReadsBackDifferentlyIsUnavailable(BiFunction<Results, String, Object> method) {
        assertThat(method.apply(results, key)).isNotNull();

        assertThatThrownBy(() -> method.apply(results, key)).isInstanceOf(ResultUnavailableException.class);
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void judgesEveryResultAndNotOnlyTheFirstOfItsClass() {
        String later = Runs.newKey();
        results.lossy(key, 0);
        results.lossy(later, 42);

        assertThat(results.lossy(key, 0)).isEqualTo(new Lossy("a", 0));
        assertThatThrownBy(() -> results.lossy(later, 42)).isInstanceOf(ResultUnavailableException.class);
    }

    @Test
    void replaysWhatLacksOnlyAMarkedField() {
        results.marked(key);

        assertThat(results.marked(key)).isEqualTo(new Marked("a", 0));
    }

    @Test
    void replaysAMapOfScalarsAsItsJson() {
        results.loose(key);

        assertThat(results.loose(key))
                .containsEntry("id", new UUID(1, 2).toString())
                .containsEntry("tags", List.of("b", "a"));
    }

    @SuppressWarnings("JavaUtilDate")
    static Stream<Object> times() {
        return Stream.of(
                LocalDateTime.parse("2026-01-02T03:04:05.120"),
                LocalTime.NOON,
                OffsetDateTime.parse("2026-01-02T03:04+08:00"),
                ZonedDateTime.parse("2026-01-02T03:04:05.100+01:00[Europe/Paris]"),
                new Date(0),
                Instant.EPOCH);
    }

    @ParameterizedTest
    @MethodSource("times")
    void replaysATimeAsItsTextHoweverTheMapperWritesItsZeros(Object time) {
        results.map(key, time);

        assertThat(results.map(key, time).get("value")).isInstanceOf(String.class);
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void judgesTheElementsOfASetAsThoseOfAList() {
        results.holding(key, new UUID(1, 2));

        assertThat(results.holding(key, new UUID(1, 2))).containsExactly(Map.of("value", new UUID(1, 2).toString()));
    }

    @Test
    void replaysASealedTypeWhosePropertySaysHowToReadIt() {
        assertThat(results.typed(key)).isEqualTo(results.typed(key));
        assertThat(Runs.of(key)).isOne();
    }

    @Test
    void replaysAHandlersResultThatGivesTheSameResponse() {
        results.handler(key);

        assertThat(results.handler(key)).isEqualTo(new Envelope<>(new Lossy("a", 0), Map.of("id", 2)));
    }

    static class InTransaction {
        @Transactional
        @Idempotent(name = "lossy", key = "#key", caller = "'ann'")
        Lossy lossy(String key) {
            return Results.once(key, new Lossy("a", 42));
        }
    }

    @Test
    void commitsTransactionalWorkWhoseResultCannotBeReplayed() {
        Contexts.on(Contexts.newH2()).withUserConfiguration(InTransaction.class).run(context -> {
            InTransaction bean = context.getBean(InTransaction.class);
            assertThat(bean.lossy(key).id()).isEqualTo(42);

            assertThatThrownBy(() -> bean.lossy(key)).isInstanceOf(ResultUnavailableException.class);
            assertThat(Runs.of(key)).isOne();
        });
    }

    @Test
    void refusesToEncodeAStepsResultThatAResumedCallWouldReadDifferently() {
        assertThatThrownBy(
                        () -> CONTEXT.getBean(JsonCodecs.class).of(Lossy.class).encode(new Lossy("secret", 42)))
                .hasMessageContainingAll("Lossy", " id")
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @ValueSource(classes = {Mistakes.PageResult.class, Mistakes.SealedResult.class, Mistakes.NestedSealedResult.class})
    void refusesAtStartUpATypeThatBootsOwnMapperCannotConstruct(Class<?> bean) {
        Contexts.sharing(CONTEXT.getBean(Store.class), bean)
                .run(context -> assertThat(Contexts.report(context))
                        .contains(bean.getAnnotation(Mistakes.Says.class).value()));
    }

    record Booking(OffsetDateTime at, String note, List<String> extras) {}

    static class Bookings {
        @Idempotent(name = "book", key = "#key", caller = "'ann'")
        Booking book(String key) {
            return Results.once(key, new Booking(OffsetDateTime.parse("2026-01-02T03:04:05+08:00"), "", List.of()));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"time-zone=Europe/Paris", "default-property-inclusion=non_empty"})
    void storesWhatTheMappersSettingsLeaveOutOfResponses(String setting) {
        Contexts.sharing(CONTEXT.getBean(Store.class), Bookings.class)
                .withPropertyValues("spring.jackson." + setting)
                .run(context -> {
                    Bookings bookings = context.getBean(Bookings.class);
                    assertThat(bookings.book(key)).isEqualTo(bookings.book(key));
                    assertThat(Runs.of(key)).isOne();
                });
    }

    record Receipt(String id, String dropped) {}

    record LaterReceipt(String id, int points, boolean gift) {}

    static class Before {
        @Idempotent(name = "pay", key = "#key", caller = "'ann'")
        Receipt pay(String key) {
            return new Receipt("r-1", "x");
        }
    }

    static class After {
        @Idempotent(name = "pay", key = "#key", caller = "'ann'")
        LaterReceipt pay(String key) {
            return new LaterReceipt("r-2", 1, true);
        }
    }

    @Test
    void replaysAfterADeployAddsAPrimitiveToTheResultAndDropsAField() {
        Store store = CONTEXT.getBean(Store.class);
        Contexts.sharing(store, Before.class)
                .run(context -> context.getBean(Before.class).pay(key));

        Contexts.sharing(store, After.class)
                .withPropertyValues("spring.jackson.deserialization.fail-on-unknown-properties=true")
                .run(context ->
                        assertThat(context.getBean(After.class).pay(key)).isEqualTo(new LaterReceipt("r-1", 0, false)));
    }
}
