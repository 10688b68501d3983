package dev.semel.spring.internal.context;

import dev.semel.internal.Sha256;
import dev.semel.spring.internal.Libraries;
import java.net.URI;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An attempt's downstream key, and the one request that it was sent with to each host. Thread-safe. */
public final class DownstreamKey {
    private final Supplier<String> value;
    private final Map<String, String> requestByHost = new ConcurrentHashMap<>();

    DownstreamKey(Supplier<String> value) {
        this.value = value;
    }

    /** Returns the key of this thread's method or step, or else of its protected request, or else null. */
    public static @Nullable DownstreamKey current() {
        DownstreamKey ofMethod = CallScope.current().downstreamKey();
        return ofMethod == null && Libraries.SERVLETS ? CurrentRequest.downstreamKey() : ofMethod;
    }

    /** Returns whether this thread, which has no key, could be running a task for a call that has one. */
    public static boolean mayBeLost() {
        return !CallScope.isEntered() && !(Libraries.SERVLETS && CurrentRequest.isPresent()) && !ThreadOrigin.isKnown();
    }

    /** Returns a key that refuses every request, for work that must have no outside effect. */
    static DownstreamKey forbidden() {
        return new DownstreamKey(() -> {
            throw new IllegalStateException("This request was not sent. It comes from transactional work, or from code"
                    + " outside a method's outside steps. There it has no downstream key, and a retry would send it"
                    + " again. Make the work leased or an outside step, or set the key's header yourself");
        });
    }

    /** Returns the key if this is the first request to the host, or a repeat of it. Otherwise returns empty. */
    public Optional<String> useFor(String method, URI uri, byte[] body) {
        String key = value.get();
        String request = method + " " + uri + " " + HexFormat.of().formatHex(Sha256.of(body));
        String first = requestByHost.computeIfAbsent(uri.getHost() + ":" + uri.getPort(), host -> request);
        return request.equals(first) ? Optional.of(key) : Optional.empty();
    }
}
