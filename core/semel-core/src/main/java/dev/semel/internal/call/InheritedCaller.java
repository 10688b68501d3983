package dev.semel.internal.call;

import dev.semel.CallContext;
import dev.semel.ThreadState;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives the calls that durable work makes the caller that the context named for the first call, even if the context
 * cannot restore it. Such a call would otherwise have one record in the first attempt, and another in the background.
 */
public record InheritedCaller(CallContext context) implements ThreadState {
    /** It is stored, so it must not change. */
    private static final String KEY = "semel.inherited-caller";

    private static final ThreadLocal<@Nullable Attempt> CURRENT = new ThreadLocal<>();

    /** @param atStart whom the context named when the attempt began */
    private record Attempt(
            CallContext context,
            @Nullable String atStart,
            @Nullable String inherited) {}

    /** Returns the caller of a call that names none. Work that has changed its thread's user calls as that user. */
    public static @Nullable String callerIn(CallContext context) {
        String named = context.caller();
        Attempt attempt = CURRENT.get();
        return attempt != null && attempt.context().equals(context) && Objects.equals(named, attempt.atStart())
                ? attempt.inherited()
                : named;
    }

    @Override
    public Map<String, String> save() {
        String caller = orNobody(() -> callerIn(context));
        return caller == null ? Map.of() : Map.of(KEY, caller);
    }

    @Override
    public <V extends @Nullable Object> V callWith(Map<String, String> saved, Callable<V> work) throws Exception {
        Attempt outer = CURRENT.get();
        CURRENT.set(new Attempt(context, orNobody(context::caller), saved.get(KEY)));
        try {
            return work.call();
        } finally {
            CURRENT.set(outer);
        }
    }

    /** A context may throw outside a request. That must fail only the calls that need its caller. */
    private static @Nullable String orNobody(Supplier<@Nullable String> caller) {
        try {
            return caller.get();
        } catch (RuntimeException outsideARequest) {
            return null;
        }
    }
}
