package dev.semel.internal.durable;

import dev.semel.Codec;
import dev.semel.Step;
import dev.semel.ThreadState;
import dev.semel.internal.Sha256;
import dev.semel.internal.Text;
import dev.semel.internal.call.CallData;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.DurableInput;
import dev.semel.internal.record.Journal;
import dev.semel.internal.record.RetryPolicy;
import dev.semel.internal.record.StoredOutcome;
import dev.semel.internal.runtime.Engine;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * A durable operation as its builder left it.
 *
 * @param threadStates what the first caller's thread passes to the threads that finish its work
 */
public record DurableDefinition<I extends @Nullable Object, T extends @Nullable Object>(
        OperationDefinition<T> operation,
        Map<String, Step<?>> steps,
        Codec<I> inputCodec,
        int maxInputBytes,
        RetryPolicy retry,
        List<ThreadState> threadStates,
        Body<I, T> body) {

    private static final int MAX_THREAD_STATE_CHARS = 65_536;

    /** From this size, decoding an input costs more than setting up an attempt's context. */
    private static final int LARGE_INPUT_BYTES = 16 * 1024;

    /** A user's work. */
    @FunctionalInterface
    public interface Body<I extends @Nullable Object, T extends @Nullable Object> {
        T run(I input, DurableRun<?, T> run) throws Exception;
    }

    public Engine engine() {
        return operation.engine();
    }

    /**
     * Returns what to store for a call. It runs on the calling thread.
     *
     * @throws IllegalArgumentException if the input cannot be stored
     */
    DurableInput capture(CallData call, I input) {
        return new DurableInput(
                encode(input),
                call.caller(),
                saveThreadState(),
                List.copyOf(new TreeSet<>(steps.keySet())),
                List.of(),
                new byte[0]);
    }

    /**
     * Reads a captured input back, so that work is never accepted which no node could finish.
     *
     * @return a large input as an attempt would decode it, so that the first one need not; otherwise null
     * @throws IllegalArgumentException if it cannot be decoded
     */
    @Nullable
    I readBack(DurableInput captured, String tenant) {
        if (captured.input().length >= LARGE_INPUT_BYTES) {
            try {
                return decodeAsAttempt(captured, tenant);
            } catch (Exception e) {
                // The context may be what failed, and that is no reason to refuse the input.
            }
        }
        try {
            decode(captured);
            return null;
        } catch (Exception e) {
            throw refusal(
                    "its codec cannot decode what it encoded (" + e.getClass().getName() + ")", e);
        }
    }

    /** Decodes an input with all that an attempt has, such as the tenant and the class loader. */
    I decodeAsAttempt(DurableInput stored, String tenant) throws Exception {
        return engine().callAs(tenant, () -> callWithThreadState(stored, () -> decode(stored)));
    }

    @SuppressWarnings("NullAway") // Only an input whose type allows null can have been stored as one.
    I decode(DurableInput stored) throws Exception {
        StoredOutcome input = StoredOutcome.read(stored.input());
        return input.kind() == StoredOutcome.Kind.NULL ? null : inputCodec.decode(input.bytes());
    }

    /** Returns whether a record's input, read by today's codec, is the given one. A deploy may have added a field. */
    boolean hasInput(DecodedRecord record, byte[] encoded) {
        try {
            DurableInput stored = Journal.of(record.data()).input().orElseThrow();
            return Arrays.equals(record.request().fingerprint(), Sha256.of(stored.input()))
                    && Arrays.equals(encode(decode(stored)), encoded);
        } catch (Exception unreadable) {
            return false;
        }
    }

    /** Calls work with what was saved from the first caller's thread. */
    <V extends @Nullable Object> V callWithThreadState(DurableInput stored, Callable<V> work) throws Exception {
        Callable<V> wrapped = work;
        for (ThreadState state : threadStates) {
            Callable<V> inner = wrapped;
            wrapped = () -> state.callWith(stored.threadState(), inner);
        }
        return wrapped.call();
    }

    private byte[] encode(I input) {
        if (input == null) {
            return StoredOutcome.of(StoredOutcome.Kind.NULL).write();
        }
        byte[] bytes;
        try {
            bytes = Objects.requireNonNull(inputCodec.encode(input), "The codec returned null");
        } catch (Exception | StackOverflowError e) {
            throw refusal("it cannot be encoded (" + e.getClass().getName() + ")", e);
        }
        if (bytes.length > maxInputBytes) {
            throw refusal("it has " + bytes.length + " bytes, and maxInputBytes is " + maxInputBytes, null);
        }
        return new StoredOutcome(StoredOutcome.Kind.VALUE, "", bytes).write();
    }

    private Map<String, String> saveThreadState() {
        Map<String, String> saved = new TreeMap<>();
        threadStates.forEach(state -> saved.putAll(state.save()));
        long chars = saved.entrySet().stream()
                .mapToLong(entry ->
                        (long) entry.getKey().length() + entry.getValue().length())
                .sum();
        if (chars > MAX_THREAD_STATE_CHARS) {
            throw refusal(
                    "the state of its thread has " + chars + " characters, and the limit is " + MAX_THREAD_STATE_CHARS,
                    null);
        }
        return saved;
    }

    private IllegalArgumentException refusal(String why, @Nullable Throwable cause) {
        return new IllegalArgumentException(
                "The input of operation " + Text.quote(operation.name()) + " was refused, and nothing ran: " + why,
                cause);
    }
}
