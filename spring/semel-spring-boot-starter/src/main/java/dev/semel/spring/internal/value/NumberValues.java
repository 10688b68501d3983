package dev.semel.spring.internal.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/**
 * Gives equal numbers one form, whatever their type and scale. A double is read by its bits: its text varies by JDK.
 */
final class NumberValues {
    private static final int FRACTION_BITS = 52;

    /** A {@code long} holds every number of this many digits. */
    private static final int LONG_DIGITS = 18;

    /** Enough for the doubles above about 10^-22. */
    private static final List<BigInteger> POWERS_OF_FIVE = Stream.iterate(
                    BigInteger.ONE, power -> power.multiply(BigInteger.valueOf(5)))
            .limit(128)
            .toList();

    private NumberValues() {}

    /** Writes the digits without trailing zeros, and then the power of ten. */
    static void write(Number number, DigestWriter out) {
        if (number instanceof Long || number instanceof Integer || number instanceof Short) {
            writeDigits(number.longValue(), 0, out);
        } else if (!isBinary(number)) {
            writeDecimal(exact(number), out);
        } else if (Double.isFinite(number.doubleValue())) {
            writeBinary(number.doubleValue(), out);
        } else {
            out.tag('i').text(number.toString());
        }
    }

    private static void writeDecimal(BigDecimal number, DigestWriter out) {
        if (number.precision() <= LONG_DIGITS) {
            writeDigits(number.unscaledValue().longValue(), -(long) number.scale(), out);
        } else {
            BigDecimal stripped = number.stripTrailingZeros();
            writeStripped(stripped.unscaledValue(), -(long) stripped.scale(), out);
        }
    }

    /** An odd number over 2^n is that number times 5^n over 10^n. The product is odd, so it ends in no zero. */
    private static void writeBinary(double number, DigestWriter out) {
        int places = FRACTION_BITS - Math.getExponent(number);
        long whole = (long) Math.scalb(number, places);
        int zeros = Long.numberOfTrailingZeros(whole);
        places -= zeros;
        if (places > 0 && places < POWERS_OF_FIVE.size()) {
            writeStripped(POWERS_OF_FIVE.get(places).multiply(BigInteger.valueOf(whole >> zeros)), -places, out);
        } else {
            writeDecimal(new BigDecimal(number), out);
        }
    }

    private static void writeStripped(BigInteger digits, long exponent, DigestWriter out) {
        if (digits.bitLength() < Long.SIZE) {
            writeDigits(digits.longValue(), exponent, out);
        } else {
            out.tag('N').bytes(ByteBuffer.wrap(digits.toByteArray())).number(exponent);
        }
    }

    private static void writeDigits(long number, long power, DigestWriter out) {
        long digits = number;
        long exponent = number == 0 ? 0 : power;
        for (; digits != 0 && digits % 10 == 0; digits /= 10) {
            exponent++;
        }
        out.tag('n').number(digits).number(exponent);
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
