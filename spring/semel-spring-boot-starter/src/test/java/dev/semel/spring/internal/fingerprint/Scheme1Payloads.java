package dev.semel.spring.internal.fingerprint;

import java.util.List;

/** Lets tests outside this package make records as release 0.1.0 did. */
public final class Scheme1Payloads {
    private Scheme1Payloads() {}

    /** The payload of a call with these arguments. */
    public static byte[] of(Object... arguments) {
        return Scheme1Digest.of(List.of(arguments));
    }
}
