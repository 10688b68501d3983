package dev.semel.spring.internal.context;

import dev.semel.spring.internal.Libraries;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Who made the durable call that a thread is working on. Every attempt sees this and no web request, so the first one
 * behaves as one on another node does.
 *
 * @param declared the caller that the {@link dev.semel.CallContext} named
 * @param principalTenant the issuer and the tenant that the principal showed
 * @param inRequest whether the call was made in a web request
 */
public record FirstCaller(
        @Nullable String declared,
        @Nullable SavedPrincipal principal,
        @Nullable String principalTenant,
        boolean inRequest) {
    private static final ThreadLocal<FirstCaller> CURRENT = new ThreadLocal<>();

    /** Returns null unless this thread runs durable work. */
    public static @Nullable FirstCaller current() {
        return CURRENT.get();
    }

    /** Calls work as this caller, and then puts the thread's own principal and request back. */
    public <V extends @Nullable Object> V call(Callable<V> work) throws Exception {
        FirstCaller outer = CURRENT.get();
        CURRENT.set(this);
        try {
            return SavedPrincipal.callAs(principal, Libraries.SERVLETS ? () -> CurrentRequest.callWithout(work) : work);
        } finally {
            CURRENT.set(outer);
        }
    }
}
