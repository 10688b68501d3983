package dev.semel.internal.record;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The finished steps of an unfinished record: each name, then its {@link StoredOutcome}. It is the record's payload, so steps
 * live exactly as long as their operation's record.
 */
public final class Journal {
    private final Map<String, byte[]> outcomes;

    private Journal(Map<String, byte[]> outcomes) {
        this.outcomes = outcomes;
    }

    /**
     * Reads the stored form.
     *
     * @throws FormatException if it is damaged
     */
    public static Journal read(byte[] payload) {
        Map<String, byte[]> outcomes = new LinkedHashMap<>();
        for (ByteReader in = new ByteReader(payload); in.hasMore(); ) {
            if (outcomes.put(in.text(), in.bytes()) != null) {
                throw FormatException.damaged();
            }
        }
        return new Journal(outcomes);
    }

    /** The stored outcomes by step, as a copy. */
    public Map<String, byte[]> outcomes() {
        return new LinkedHashMap<>(outcomes);
    }

    /** This journal with one more step. A step that is there already keeps its first outcome. */
    Journal with(String step, byte[] outcome) {
        Map<String, byte[]> more = outcomes();
        more.putIfAbsent(step, outcome);
        return new Journal(more);
    }

    int size() {
        return outcomes.size();
    }

    byte[] write() {
        ByteWriter out = new ByteWriter();
        outcomes.forEach((step, outcome) -> out.text(step).bytes(outcome));
        return out.toBytes();
    }
}
