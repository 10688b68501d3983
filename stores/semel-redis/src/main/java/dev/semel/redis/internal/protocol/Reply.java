package dev.semel.redis.internal.protocol;

import static dev.semel.store.StoreException.Kind.NO_ROOM;
import static dev.semel.store.StoreException.Kind.UNKNOWN;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.store.StoreException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a server answered.
 *
 * @param values numbers, byte arrays and lists; a reply that is not an array is the only value
 * @param replicated whether every replica that could be promoted has all that the script saw
 * @param acknowledged whether, beyond that, as many replicas have it as the user asked for
 */
public record Reply(List<Object> values, boolean replicated, boolean acknowledged) {
    private static final long NOTHING = 0;
    private static final long WRITTEN = 1;
    private static final long FULL = 2;

    /** Creates an answer that waited for no replica. */
    public Reply(List<Object> values) {
        this(values, true, true);
    }

    public long number(int index) {
        return values.get(index) instanceof Long number ? number : Long.parseLong(text(index));
    }

    public String text(int index) {
        return new String(bytes(index), UTF_8);
    }

    public byte[] bytes(int index) {
        return (byte[]) values.get(index);
    }

    /** Returns whether the value is there, which a missing key's or field's is not. */
    public boolean has(int index) {
        return values.get(index) != null;
    }

    /** Returns the values, which must all be strings. */
    public Stream<byte[]> strings() {
        return values.stream().map(byte[].class::cast);
    }

    public Reply nested(int index) {
        return new Reply(new ArrayList<>((List<?>) values.get(index)));
    }

    /** Returns the values, each of which must be an array. */
    public Stream<Reply> arrays() {
        return IntStream.range(0, values.size()).mapToObj(this::nested);
    }

    /** Returns the values as a map. They must alternate between a name and its text. */
    public Map<String, String> pairs() {
        Map<String, String> pairs = new HashMap<>();
        for (int i = 0; i + 1 < values.size(); i += 2) {
            pairs.put(text(i), text(i + 1));
        }
        return pairs;
    }

    /** Returns the server's time when it ran a script. */
    public long time() {
        return number(0);
    }

    /** Returns whether a script changed nothing, because it came too late or found no upload. */
    public boolean didNotRun() {
        return values.size() == 1;
    }

    public void requireReplicated() {
        require(replicated);
    }

    public void requireAcknowledged() {
        require(acknowledged);
    }

    private static void require(boolean enoughReplicas) {
        if (!enoughReplicas) {
            throw new StoreException(
                    UNKNOWN,
                    "The Redis primary has the write, but too few replicas acknowledged it. Check them, and that the"
                            + " user may call WAIT.");
        }
    }

    public boolean isWritten(int index) {
        return values.get(index).equals(WRITTEN);
    }

    public boolean isFull(int index) {
        return values.get(index).equals(FULL);
    }

    /**
     * Reads a script's status code.
     *
     * @return whether the script wrote
     * @throws StoreException if it could not, or the write is not as durable as was asked
     */
    public boolean wrote(int index) {
        long status = number(index);
        if (status == WRITTEN) {
            requireAcknowledged();
        }
        if (status == NOTHING || status == WRITTEN) {
            return status == WRITTEN;
        }
        throw status == FULL
                ? new StoreException(NO_ROOM, "Redis is out of memory. Raise maxmemory or shorten the retention.")
                : unreadable();
    }

    /** Returns this reply of a script with one status, or throws as {@link #wrote} does. */
    public Reply checked() {
        wrote(1);
        return this;
    }

    /** Returns the failure for a value that is damaged, foreign or from a later version. */
    public static StoreException unreadable() {
        return Failures.notApplied(
                "Redis holds a value in a format that this version of Semel does not know. Upgrade Semel, or,"
                        + " if another program wrote it, choose another key prefix.");
    }
}
