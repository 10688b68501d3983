package dev.semel.spring.internal.result;

import dev.semel.Codec;
import dev.semel.spring.internal.value.DifferenceFinder;
import dev.semel.spring.internal.value.IncomparableException;
import java.util.Arrays;
import java.util.Optional;

/** Checks, before a result is stored, that decoding it gives the same result back. */
public final class RoundTripCheck {
    private RoundTripCheck() {}

    /**
     * Returns why a replay would differ from the result. The text quotes none of the result's data.
     *
     * @param bytes the encoded value
     */
    public static Optional<String> findProblem(Codec<Object> codec, Object value, byte[] bytes) {
        return findProblem(codec, value, bytes, false);
    }

    /** @param sentAsJson whether the caller sees only the result's JSON, so that the same JSON is the same result */
    static Optional<String> findProblem(Codec<Object> codec, Object value, byte[] bytes, boolean sentAsJson) {
        try {
            Object replay = codec.decode(bytes);
            if (sentAsJson && encodesTo(bytes, codec, replay)) {
                return Optional.empty();
            }
            try {
                return DifferenceFinder.between(value, replay)
                        .map(place -> "it reads back differently" + (place.isEmpty() ? "" : " in " + place)
                                + ". Look for a property that is ignored, read-only or formatted with loss, and for a"
                                + " subclass of the declared type. Mark a field that a replay may lack @NotCompared");
            } catch (IncomparableException tooLarge) {
                return encodesTo(bytes, codec, replay) ? Optional.empty() : Optional.of("it reads back differently");
            }
        } catch (Exception e) {
            // The mapper's message may quote the result.
            return Optional.of("it cannot be read back (" + e.getClass().getName()
                    + "). Declare a concrete type that the mapper can construct");
        }
    }

    private static boolean encodesTo(byte[] bytes, Codec<Object> codec, Object replay) {
        try {
            return Arrays.equals(bytes, codec.encode(replay));
        } catch (Exception e) {
            return false;
        }
    }
}
