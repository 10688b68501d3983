package dev.semel.spring.internal.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Empty;
import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import dev.semel.spring.NotCompared;
import dev.semel.spring.internal.value.CanonicalForm.Argument;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.Period;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import kotlin.LazyKt;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpHeaders;

class CanonicalFormTest {
    enum Buy {
        NOW
    }

    enum Sell {
        NOW
    }

    record Line(String item, BigDecimal price, long count) {}

    record Patch(Integer discount, Boolean gift, String note, Optional<List<String>> tags, Object extra) {}

    static class Before {
        sealed interface Command {}

        record Deposit(long amount) implements Before.Command {}
    }

    static class After {
        sealed interface Command {}

        record Deposit(long amount) implements After.Command {}
    }

    /** Records that are already stored depend on this. If it fails, restore the encoding rather than the digest. */
    @Test
    void neverChanges() {
        List<Object> request = Arrays.asList(
                null,
                true,
                "張",
                1.5,
                -100L,
                BigInteger.ONE.shiftLeft(70),
                Buy.NOW,
                new byte[] {1},
                Instant.EPOCH,
                new UUID(1, 2),
                Set.of(1, 2),
                Value.newBuilder().setStringValue("a").build(),
                new GenericRecordBuilder(SchemaBuilder.record("R")
                                .fields()
                                .requiredInt("n")
                                .endRecord())
                        .set("n", 1)
                        .build(),
                Map.of("a", List.of(new Line("tea", BigDecimal.TEN, 0))));

        assertThat(hex(request)).isEqualTo("8e6f191e6d9850b32202dc5b60bae9746766134793b73d736222717caf598fe1");
    }

    @Test
    void tellsApartWhatOnlyLooksAlike() {
        List<Object> values = Arrays.asList(
                9007199254740993L,
                9007199254740992L,
                0.1,
                new BigDecimal("0.1"),
                new BigDecimal("1e999999999"),
                Double.NaN,
                0,
                "0",
                false,
                "false",
                null,
                "",
                "\uD800",
                "\uD801",
                Buy.NOW,
                Sell.NOW,
                "NOW",
                Duration.ZERO,
                Period.ZERO,
                "PT0S",
                List.of(),
                Set.of(),
                Map.of(),
                new byte[0],
                Collections.singletonMap("a", null),
                Map.of("a", 0),
                Map.of("a", List.of()),
                new Before.Deposit(0),
                new After.Deposit(0),
                new Patch(null, null, null, Optional.empty(), null),
                new Patch(0, null, null, Optional.empty(), null),
                new Patch(null, false, null, Optional.empty(), null),
                new Patch(null, null, "", Optional.empty(), null),
                new Patch(null, null, null, Optional.of(List.of()), null),
                new Patch(null, null, null, Optional.empty(), List.of()),
                new Patch(null, null, null, Optional.empty(), 0));

        assertThat(values).map(CanonicalFormTest::hex).doesNotHaveDuplicates();
    }

    @Test
    void letsAFamilyOfClassesMoveTogether() {
        assertThat(hex(Before.Command.class, new Before.Deposit(1)))
                .isEqualTo(hex(After.Command.class, new After.Deposit(1)))
                .isNotEqualTo(hex(After.Command.class, new After.Deposit(2)));
    }

    @Test
    void comparesAJsonTreeAsItsData() throws IOException {
        assertThat(hex(new ObjectMapper().readTree("{\"b\": [1.0], \"a\": \"x\"}")))
                .isEqualTo(hex(Map.of("a", "x", "b", List.of(1))));
    }

    @Test
    void comparesTheHeadersThatAnHonestRetryRepeats() {
        assertThat(hex(headers("X-Amount", "10", "traceparent", "1", "Authorization", "old")))
                .isEqualTo(hex(headers("x-amount", "10", "traceparent", "2", "Authorization", "new")))
                .isNotEqualTo(hex(headers("X-Amount", "99", "traceparent", "1", "Authorization", "old")));
    }

    private static HttpHeaders headers(String... namesAndValues) {
        HttpHeaders headers = new HttpHeaders();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            headers.add(namesAndValues[i], namesAndValues[i + 1]);
        }
        return headers;
    }

    @Test
    void comparesTheProtobufFieldsThatThisReleaseDoesNotKnow() throws IOException {
        assertThat(hex(unknown(1))).isEqualTo(hex(unknown(1))).isNotEqualTo(hex(unknown(2)));
    }

    private static Object unknown(int number) throws IOException {
        return DynamicMessage.parseFrom(
                Empty.getDescriptor(),
                FieldDescriptorProto.newBuilder().setNumber(number).build().toByteString());
    }

    static class Parent {
        final long amount;
        final List<Child> children = List.of(new Child());

        Parent(long amount) {
            this.amount = amount;
        }

        class Child {
            long amount() {
                return amount;
            }
        }
    }

    @Test
    void followsAReferenceBackToWhatHoldsIt() {
        assertThat(hex(new Parent(1).children)).isEqualTo(hex(new Parent(1).children));
        assertThat(hex(new Parent(1).children)).isNotEqualTo(hex(new Parent(2).children));
    }

    @Test
    @SuppressWarnings("DoubleBraceInitialization")
    void takesAMapThatIsFilledInDoubleBracesForItsEntries() {
        String item = String.valueOf(1);
        Map<String, String> filled = new HashMap<>() {
            {
                put("item", item);
            }
        };

        assertThat(hex(filled)).isEqualTo(hex(Map.of("item", "1")));
        assertThat(DifferenceFinder.between(filled, Map.of("item", "1"))).isEmpty();
    }

    @Test
    void pairsTheElementsOfLargeSetsWithoutComparingEveryPair() {
        List<Line> lines = IntStream.range(0, 20_000)
                .mapToObj(i -> new Line("tea", BigDecimal.TEN, i))
                .toList();
        Set<Line> changed = new HashSet<>(lines.subList(1, lines.size()));
        changed.add(new Line("tea", BigDecimal.ONE, 0));

        assertThat(DifferenceFinder.between(Set.copyOf(lines), new HashSet<>(lines)))
                .isEmpty();
        assertThat(DifferenceFinder.between(Set.copyOf(lines), changed)).isPresent();
    }

    static class MarkedAsInKotlin {
        final long amount = 1;
        final long receivedAt;

        MarkedAsInKotlin(@NotCompared long receivedAt) {
            this.receivedAt = receivedAt;
        }
    }

    @Test
    void takesAMarkOnAConstructorsParameterForItsField() {
        assertThat(hex(new MarkedAsInKotlin(1))).isEqualTo(hex(new MarkedAsInKotlin(2)));
    }

    static class AllTransient {
        transient String content = "a";
    }

    static class WritesItself implements Serializable {
        final int version = 1;
        transient String content = "a";

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeUTF(content);
        }
    }

    @Test
    void refusesWhatDoesNotShowItsState() {
        Runnable lambda = () -> {};
        for (Object value : List.of(
                new Object(),
                lambda,
                new AllTransient(),
                new WritesItself(),
                LazyKt.lazyOf(1),
                List.of().iterator())) {
            assertThatThrownBy(() -> hex(new Patch(null, null, null, Optional.empty(), value)))
                    .isInstanceOf(IncomparableException.class)
                    .hasMessageContainingAll(
                            "#value.extra holds a " + value.getClass().getName(), "cannot be compared");
        }
    }

    @Test
    void refusesWhatIsTooDeepOrTooLarge() {
        Object list = 1;
        Value message = Value.getDefaultInstance();
        for (int i = 0; i < 10_000; i++) {
            list = List.of(list);
            message = Value.newBuilder()
                    .setListValue(ListValue.newBuilder().addValues(message))
                    .build();
        }

        for (Object deep : List.of(list, message)) {
            assertThatThrownBy(() -> hex(deep)).hasMessageContaining("deeper than 64");
        }
        assertThatThrownBy(() -> hex(Collections.nCopies(Integer.MAX_VALUE, true)))
                .hasMessageContaining("1000000 values");
    }

    @Test
    void noticesOneChangeInTenThousandItems() {
        List<Line> lines = new ArrayList<>(IntStream.range(0, 10_000)
                .mapToObj(i -> new Line("item " + i, BigDecimal.valueOf(i, 2), i))
                .toList());
        String first = hex(lines);

        lines.set(9_999, new Line("item 9999", BigDecimal.valueOf(9_999, 2), 1));

        assertThat(hex(lines)).isNotEqualTo(first);
    }

    private static String hex(Object value) {
        return hex(Object.class, value);
    }

    private static String hex(Class<?> declared, Object value) {
        return HexFormat.of()
                .formatHex(CanonicalForm.digest(
                        List.of(new Argument("#value", DeclaredType.of(ResolvableType.forClass(declared)), value))));
    }
}
