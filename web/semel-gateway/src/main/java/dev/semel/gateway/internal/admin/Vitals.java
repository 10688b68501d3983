package dev.semel.gateway.internal.admin;

import dev.semel.Call;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What the admin port needs to know of a running gateway. */
public interface Vitals {

    /** How much of the buffer budget is taken now. */
    long bufferedBytes();

    /** How many client connections are open now. */
    int openConnections();

    /** How many requests it has refused, for every problem {@code code}. */
    Map<String, Long> refusals();

    /** How long a protected request can take on the slowest route, its timeouts and its settle delay included. */
    Duration longestCall();

    /** Whether it has begun to close. */
    boolean isDraining();

    /**
     * Each call that a request with this key could have become. Routes that need a caller or a path are left out while
     * that is empty.
     *
     * @param caller the value of the caller header
     * @param path the request's path, for a webhook route with a wildcard
     */
    List<Call> possibleCalls(String key, String caller, String path);
}
