package dev.semel.spring.internal.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.Fuzz;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Holds the digest to {@code equals} on plain values, drawn from so few that near misses are common. */
class CanonicalFormFuzzTest {
    sealed interface Command {}

    record Deposit(long amount, boolean urgent, Object detail) implements Command {}

    record Withdraw(long amount, boolean urgent, Object detail) implements Command {}

    record Batch(Command first, Command second, List<Command> rest) {}

    @Test
    void isTheSameExactlyForTheSameDataHoweverThatIsHeld() {
        Fuzz.run(300, fuzz -> {
            List<Object> values = fuzz.list(60, () -> value(fuzz, 1 + fuzz.below(3)));
            List<byte[]> digests =
                    values.stream().map(CanonicalFormFuzzTest::digestOf).toList();
            for (Object value : values) {
                byte[] retry = digestOf(heldDifferently(value, fuzz));
                for (int i = 0; i < values.size(); i++) {
                    if (Arrays.equals(retry, digests.get(i)) != value.equals(values.get(i))) {
                        throw new AssertionError(value + " against " + values.get(i));
                    }
                }
            }
        });
    }

    @Test
    void findsADifferenceInEveryReplayThatIsAnotherValue() {
        Fuzz.run(3_000, Set.of("same", "other"), fuzz -> {
            Command first = command(fuzz, 0);
            Batch result = new Batch(first, command(fuzz, 0), List.of());
            Batch replay = new Batch(fuzz.oneIn(2) ? first : command(fuzz, 0), result.second(), new ArrayList<>());

            assertThat(DifferenceFinder.between(result, replay).isEmpty()).isEqualTo(result.equals(replay));
            return result.equals(replay) ? "same" : "other";
        });
    }

    @Test
    void pairsTheElementsOfALargeSetThatDifferOnlyDeepInside() {
        Fuzz.run(2, fuzz -> {
            List<Batch> batches = LongStream.range(0, 5_000)
                    .mapToObj(amount -> new Batch(null, null, List.of(new Deposit(amount, false, null))))
                    .toList();
            List<Batch> replay = fuzz.shuffled(batches);

            assertThat(DifferenceFinder.between(new LinkedHashSet<>(batches), new LinkedHashSet<>(replay)))
                    .isEmpty();
            replay.set(fuzz.below(replay.size()), new Batch(null, null, List.of(new Deposit(-1, false, null))));
            assertThat(DifferenceFinder.between(new LinkedHashSet<>(batches), new LinkedHashSet<>(replay)))
                    .isPresent();
        });
    }

    private static Object value(Fuzz fuzz, int depth) {
        return switch (fuzz.below(depth == 0 ? 3 : 8)) {
            case 0 -> fuzz.oneIn(4) ? fuzz.number(64) : (long) fuzz.oneOf(0, 1, -1, 10, 100);
            case 1 -> fuzz.text("s\0\u0001\u0080]", 2);
            case 2 -> fuzz.oneIn(2);
            case 3 -> fuzz.list(2, () -> value(fuzz, depth - 1));
            case 4 -> new LinkedHashSet<>(fuzz.list(3, () -> value(fuzz, depth - 1)));
            case 5 -> {
                Map<Object, Object> map = new LinkedHashMap<>();
                fuzz.list(3, () -> value(fuzz, 0)).forEach(key -> map.put(key, value(fuzz, depth - 1)));
                yield map;
            }
            case 6 -> command(fuzz, depth - 1);
            default ->
                new Batch(
                        fuzz.oneIn(2) ? null : command(fuzz, 0),
                        fuzz.oneIn(2) ? null : command(fuzz, 0),
                        fuzz.list(1, () -> command(fuzz, 0)));
        };
    }

    private static Command command(Fuzz fuzz, int depth) {
        long amount = fuzz.below(2);
        boolean urgent = fuzz.oneIn(4);
        Object detail = fuzz.oneIn(2) ? null : value(fuzz, depth);
        return fuzz.oneIn(2) ? new Deposit(amount, urgent, detail) : new Withdraw(amount, urgent, detail);
    }

    private static Object heldDifferently(Object value, Fuzz fuzz) {
        if (value instanceof Long number) {
            return fuzz.<Object>oneOf(
                    number,
                    BigInteger.valueOf(number),
                    BigDecimal.valueOf(number).setScale(3),
                    number == number.intValue() ? (Object) number.doubleValue() : Optional.of(number));
        }
        if (value instanceof String text) {
            return fuzz.<Object>oneOf(text, CharBuffer.wrap(text));
        }
        if (value instanceof List<?> list) {
            List<Object> items =
                    list.stream().map(item -> heldDifferently(item, fuzz)).toList();
            return fuzz.oneIn(2) ? items : items.toArray();
        }
        if (value instanceof Set<?> set) {
            return new LinkedHashSet<>(fuzz.shuffled(
                    set.stream().map(item -> heldDifferently(item, fuzz)).toList()));
        }
        if (value instanceof Map<?, ?> map) {
            Map<Object, Object> copy = new LinkedHashMap<>();
            fuzz.shuffled(List.copyOf(map.keySet())).forEach(key -> copy.put(key, heldDifferently(map.get(key), fuzz)));
            return copy;
        }
        return value instanceof Deposit deposit
                ? new Deposit(deposit.amount(), deposit.urgent(), heldDifferently(deposit.detail(), fuzz))
                : value;
    }

    private static byte[] digestOf(Object value) {
        return CanonicalForm.digest(List.of(new CanonicalForm.Argument("", DeclaredType.ANY, value)));
    }
}
