package dev.semel.spring.internal.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.Sha256;
import dev.semel.testing.Fuzz;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compares the digest with a slow and plain encoding of the same form, which stored records depend on. */
class ReferenceFormTest {
    sealed interface Shape {}

    record Box(int count, List<Object> items, Shape next, Object value) implements Shape {}

    record Dot() implements Shape {}

    @Test
    void digestsEveryValueAsThePlainEncodingDoes() {
        Fuzz.run(3_000, fuzz -> {
            Object value = value(fuzz, fuzz.below(4));

            assertThat(CanonicalForm.digest(List.of(new CanonicalForm.Argument("", DeclaredType.ANY, value))))
                    .isEqualTo(new Plain().number(0).value(value).digest());
        });
    }

    @Test
    void digestsLargeSetsAndMapsAsThePlainEncodingDoes() {
        Fuzz.run(10, fuzz -> {
            // An array is equal only to itself, so the set has elements with the same digest.
            Set<Object> set = new HashSet<>(fuzz.list(3_000, () -> new int[] {fuzz.below(2_000)}));
            Map<Object, Object> map = new HashMap<>();
            fuzz.list(3_000, () -> number(fuzz)).forEach(key -> map.put(key, Set.of(fuzz.below(3))));
            Object value = List.of(set, map);

            assertThat(CanonicalForm.digest(List.of(new CanonicalForm.Argument("", DeclaredType.ANY, value))))
                    .isEqualTo(new Plain().number(0).value(value).digest());
        });
    }

    private static Object value(Fuzz fuzz, int depth) {
        return switch (fuzz.below(depth == 0 ? 5 : 9)) {
            case 0, 1 -> number(fuzz);
            case 2 ->
                fuzz.text("az\0\u007f\u0080\u00e9\u3fff\u4000\ud800\uffff", 5).repeat(fuzz.oneOf(1, 1, 60, 900));
            case 3 -> fuzz.oneIn(2) ? fuzz.oneIn(2) : fuzz.bytes(fuzz.oneOf(40, 9_000));
            case 4 ->
                fuzz.<Object>oneOf(
                        new int[] {fuzz.below(200), -1},
                        new long[] {fuzz.number(64)},
                        new double[] {fuzz.below(999) / 100.0, 1},
                        new float[] {0.1f},
                        new short[] {-10},
                        new char[] {'a'},
                        new boolean[] {true, false},
                        new String[] {"a", null});
            case 5 -> fuzz.list(4, () -> value(fuzz, depth - 1));
            case 6 -> new HashSet<>(fuzz.list(4, () -> value(fuzz, depth - 1)));
            case 7 -> {
                Map<Object, Object> map = new HashMap<>();
                fuzz.list(4, () -> value(fuzz, depth - 1)).forEach(key -> map.put(key, value(fuzz, depth - 1)));
                yield map;
            }
            default -> box(fuzz, depth - 1);
        };
    }

    private static Box box(Fuzz fuzz, int depth) {
        return new Box(
                fuzz.below(2),
                fuzz.list(2, () -> value(fuzz, depth)),
                fuzz.oneIn(4) ? box(fuzz, 0) : fuzz.oneIn(2) ? new Dot() : null,
                fuzz.oneIn(3) ? null : value(fuzz, depth));
    }

    private static Number number(Fuzz fuzz) {
        long bits = fuzz.oneOf(fuzz.number(64), -fuzz.number(64), fuzz.below(100) * 1_000L, 0L);
        return fuzz.<Number>oneOf(
                bits,
                (int) bits,
                (short) bits,
                (byte) bits,
                (double) bits,
                bits / 100.0,
                (float) bits / 8,
                Math.scalb((double) bits, fuzz.below(300) - 200),
                Double.longBitsToDouble(bits),
                BigInteger.valueOf(bits).multiply(BigInteger.TEN.pow(fuzz.below(4))),
                BigDecimal.valueOf(bits, fuzz.below(40) - 10),
                BigDecimal.valueOf(bits).setScale(fuzz.below(25)));
    }

    private static final class Plain {
        private static final String PREFIX = "/" + ReferenceFormTest.class.getName() + "$";

        private final ByteArrayOutputStream out = new ByteArrayOutputStream();

        byte[] digest() {
            return Sha256.of(out.toByteArray());
        }

        Plain value(Object value) {
            if (value == null || value instanceof Boolean) {
                tag(value == null ? '0' : value.equals(true) ? 't' : 'f');
            } else if (value instanceof String || value instanceof Character) {
                tag('s').text(value.toString());
            } else if (value instanceof Number number) {
                numeric(number);
            } else if (value instanceof byte[] bytes) {
                tag('b').bytes(bytes);
            } else if (value instanceof Shape shape) {
                shape(PREFIX, shape);
            } else if (value instanceof Set<?> set) {
                tag('u').sorted(set.stream().map(item -> new Plain().value(item)));
            } else if (value instanceof Map<?, ?> map) {
                tag('m').sorted(map.entrySet().stream()
                        .map(entry -> new Plain().value(entry.getKey()).value(entry.getValue())));
            } else if (value instanceof List<?> list) {
                tag('[');
                list.forEach(this::value);
                tag(']');
            } else {
                value(IntStream.range(0, Array.getLength(value))
                        .mapToObj(i -> Array.get(value, i))
                        .toList());
            }
            return this;
        }

        private void shape(String prefix, Shape shape) {
            tag('T').text(prefix + shape.getClass().getSimpleName()).tag('{');
            if (shape instanceof Box box) {
                if (box.count() != 0) {
                    tag(':').text("count").value(box.count());
                }
                if (!box.items().isEmpty()) {
                    tag(':').text("items").value(box.items());
                }
                if (box.next() != null) {
                    tag(':').text("next").shape("1/$", box.next());
                }
                if (box.value() != null) {
                    tag(':').text("value").value(box.value());
                }
            }
            tag('}');
        }

        private void numeric(Number number) {
            boolean binary = number instanceof Double || number instanceof Float;
            if (binary && !Double.isFinite(number.doubleValue())) {
                tag('i').text(number.toString());
                return;
            }
            BigDecimal exact = (binary ? new BigDecimal(number.doubleValue()) : new BigDecimal(number.toString()))
                    .stripTrailingZeros();
            if (exact.unscaledValue().bitLength() < Long.SIZE) {
                tag('n').number(exact.unscaledValue().longValue());
            } else {
                tag('N').bytes(exact.unscaledValue().toByteArray());
            }
            number(-exact.scale());
        }

        private void sorted(Stream<Plain> items) {
            List<byte[]> digests =
                    items.map(Plain::digest).sorted(Arrays::compareUnsigned).toList();
            number(digests.size());
            digests.forEach(this::bytes);
        }

        private Plain tag(char tag) {
            out.write(tag);
            return this;
        }

        Plain number(long value) {
            long higher = value >>> 7;
            out.write((int) (value & 0x7f) | (higher == 0 ? 0 : 0x80));
            return higher == 0 ? this : number(higher);
        }

        private Plain text(String text) {
            number(text.length());
            text.chars().forEach(this::number);
            return this;
        }

        private void bytes(byte[] bytes) {
            number(bytes.length);
            out.writeBytes(bytes);
        }
    }
}
