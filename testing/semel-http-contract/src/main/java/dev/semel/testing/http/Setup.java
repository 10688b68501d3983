package dev.semel.testing.http;

import dev.semel.Semel;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one test of the {@link HttpContract} wants Semel set up. What is not here keeps its default. */
public final class Setup {
    private final Semel semel;
    String keyHeader = "Idempotency-Key";
    boolean requiresKey;

    @Nullable
    String callerHeader;

    Duration duplicateWait = Duration.ZERO;
    boolean reruns;
    int maxRequestBytes = 10 * 1024 * 1024;
    int maxResponseBytes = 8 * 1024 * 1024;

    Setup(Semel semel) {
        this.semel = semel;
    }

    /** Returns the engine that must keep the records. The contract closes it. */
    public Semel semel() {
        return semel;
    }

    /** Returns the header that carries the key. */
    public String keyHeader() {
        return keyHeader;
    }

    /** Returns whether a POST or PATCH without a key is refused. */
    public boolean requiresKey() {
        return requiresKey;
    }

    /** Returns the header that names the caller. A deployment that authenticates makes its value the principal. */
    public Optional<String> callerHeader() {
        return Optional.ofNullable(callerHeader);
    }

    /** Returns how long a duplicate waits for the first request. */
    public Duration duplicateWait() {
        return duplicateWait;
    }

    /** Returns whether the doubt policy is to rerun rather than to hold. */
    public boolean reruns() {
        return reruns;
    }

    /** Returns the largest body of a request with a key. */
    public int maxRequestBytes() {
        return maxRequestBytes;
    }

    /** Returns the largest response body that is stored. */
    public int maxResponseBytes() {
        return maxResponseBytes;
    }
}
