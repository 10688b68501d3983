package dev.semel.spring.internal.method;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** An attempt's downstream key, and the request that it stands for at each host. Thread-safe. */
public final class DownstreamKey {
    private final Supplier<String> value;
    private final Map<String, byte[]> requestByHost = new ConcurrentHashMap<>();

    /** A key that has yet to be sent. */
    public DownstreamKey(Supplier<String> value) {
        this.value = value;
    }

    /** The key, if this is the first request to the host or a repeat of it. */
    public Optional<String> spendOn(String host, List<Object> request) {
        byte[] digest = Fingerprint.of(request);
        return Arrays.equals(digest, requestByHost.computeIfAbsent(host, first -> digest))
                ? Optional.of(value.get())
                : Optional.empty();
    }
}
