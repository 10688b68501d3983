package dev.semel.spring.internal.method;

import java.util.List;

/** Lets tests outside this package make records as release 0.1.0 did. */
public final class FirstFingerprints {
    private FirstFingerprints() {}

    /** The payload of a call with these arguments. */
    public static byte[] of(Object... arguments) {
        return Fingerprint.of(List.of(arguments));
    }
}
