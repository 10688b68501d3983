package dev.semel.internal.record;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The finished steps of an unfinished record: each name, then its {@link StoredOutcome}. It is the record's payload, so steps
 * live exactly as long as their operation's record.
 */
public final class Journal {
    private final Map<String, byte[]> endings;

    private Journal(Map<String, byte[]> endings) {
        this.endings = endings;
    }

    /**
     * Reads the stored form.
     *
     * @throws FormatException if it is damaged
     */
    public static Journal read(byte[] payload) {
        Map<String, byte[]> endings = new LinkedHashMap<>();
        for (ByteReader in = new ByteReader(payload); in.hasMore(); ) {
            if (endings.put(in.text(), in.bytes()) != null) {
                throw FormatException.damaged();
            }
        }
        return new Journal(endings);
    }

    /** The stored endings by step, as a copy. */
    public Map<String, byte[]> endings() {
        return new LinkedHashMap<>(endings);
    }

    /** This journal with one more step. A step that is there already keeps its first ending. */
    Journal with(String step, byte[] ending) {
        Map<String, byte[]> more = endings();
        more.putIfAbsent(step, ending);
        return new Journal(more);
    }

    int size() {
        return endings.size();
    }

    byte[] write() {
        ByteWriter out = new ByteWriter();
        endings.forEach((step, ending) -> out.text(step).bytes(ending));
        return out.toBytes();
    }
}
