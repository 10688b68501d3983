package dev.semel.spring.internal.context;

import dev.semel.spring.internal.fingerprint.Scheme1Digest;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An attempt's downstream key, and the request that it stands for at each host. Thread-safe. */
public final class DownstreamKey {
    private final Supplier<String> value;
    private final Map<String, byte[]> requestByHost = new ConcurrentHashMap<>();

    /** A key that has yet to be sent. */
    public DownstreamKey(Supplier<String> value) {
        this.value = value;
    }

    /** The key of this thread's method or step, or else of its protected request. It is null outside any of them. */
    public static @Nullable DownstreamKey current() {
        DownstreamKey ofMethod = CallScope.current().downstreamKey();
        return ofMethod == null && Principals.isInRequest() ? CurrentRequest.current() : ofMethod;
    }

    /** Whether a thread without a key could be working for a call on another thread, which has one. */
    public static boolean mayBeLost() {
        return !CallScope.isEntered() && !Principals.isInRequest() && !ThreadOrigin.isKnown();
    }

    /** Stands where work has no key because it may have no outside effect, and refuses every request. */
    public static DownstreamKey forbidden() {
        return new DownstreamKey(() -> {
            throw new IllegalStateException(
                    "This request was not sent. It comes from transactional work, or from outside"
                            + " a method's outside steps, where it has no downstream key and a retry would send it again. Make"
                            + " the work leased or an outside step, or set the key's header yourself");
        });
    }

    /** The key, if this is the first request to the host or a repeat of it. */
    public Optional<String> spendOn(String host, List<Object> request) {
        String key = value.get();
        byte[] digest = Scheme1Digest.of(request);
        return Arrays.equals(digest, requestByHost.computeIfAbsent(host, first -> digest))
                ? Optional.of(key)
                : Optional.empty();
    }
}
