package dev.semel.spring.internal.value;

import java.math.BigDecimal;
import java.nio.ByteBuffer;

/**
 * Gives equal numbers one form, whatever their type and scale. A double is read by its bits: its text varies by JDK.
 */
final class NumberValues {
    private NumberValues() {}

    /** Writes the digits without trailing zeros, and then the power of ten. */
    static void write(Number number, DigestWriter out) {
        if (number instanceof Long || number instanceof Integer) {
            long digits = number.longValue();
            int exponent = 0;
            for (; digits != 0 && digits % 10 == 0; digits /= 10) {
                exponent++;
            }
            out.tag('n').number(digits).number(exponent);
        } else if (isBinary(number) && !Double.isFinite(number.doubleValue())) {
            out.tag('i').text(number.toString());
        } else {
            BigDecimal decimal = exact(number).stripTrailingZeros();
            if (decimal.unscaledValue().bitLength() < Long.SIZE) {
                out.tag('n').number(decimal.unscaledValue().longValue());
            } else {
                out.tag('N').bytes(ByteBuffer.wrap(decimal.unscaledValue().toByteArray()));
            }
            out.number(-(long) decimal.scale());
        }
    }

    /**
     * Returns whether a replay equals the first number, or is the decimal form of a {@code double} or {@code float}.
     */
    static boolean readsBackAs(Number first, Number replay) {
        if (first.equals(replay)) {
            return true;
        }
        if (isBinary(first)) {
            return first instanceof Float
                    ? first.floatValue() == replay.floatValue()
                    : first.doubleValue() == replay.doubleValue();
        }
        return !isBinary(replay) && exact(first).compareTo(exact(replay)) == 0;
    }

    private static boolean isBinary(Number number) {
        return number instanceof Double || number instanceof Float;
    }

    private static BigDecimal exact(Number number) {
        if (number instanceof BigDecimal decimal) {
            return decimal;
        }
        return isBinary(number) ? new BigDecimal(number.doubleValue()) : new BigDecimal(number.toString());
    }
}
