package dev.semel.internal.record;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The payload of an unfinished record: for durable work its {@link DurableInput}, and then the finished steps, each as
 * its name and its {@link StoredOutcome}. So steps live exactly as long as their operation's record.
 */
public final class Journal {
    private final @Nullable DurableInput input;
    private final Map<String, byte[]> outcomes;

    private Journal(@Nullable DurableInput input, Map<String, byte[]> outcomes) {
        this.input = input;
        this.outcomes = outcomes;
    }

    /** Returns the journal of durable work that has finished no step. */
    public static Journal startingWith(DurableInput input) {
        return new Journal(input, Map.of());
    }

    /** Reads a record's journal, or throws {@link FormatException} if it is damaged. */
    public static Journal of(RecordData data) {
        return read(data.payload(), data.request().durable());
    }

    static Journal read(byte[] payload, boolean durable) {
        ByteReader in = new ByteReader(payload);
        DurableInput input = durable ? DurableInput.read(in) : null;
        Map<String, byte[]> outcomes = new LinkedHashMap<>();
        while (in.hasMore()) {
            if (outcomes.put(in.text(), in.bytes()) != null) {
                throw FormatException.damaged();
            }
        }
        return new Journal(input, outcomes);
    }

    /** Returns the input, which only durable work has. */
    public Optional<DurableInput> input() {
        return Optional.ofNullable(input);
    }

    /** Returns the stored outcomes by step. */
    public Map<String, byte[]> outcomes() {
        return Collections.unmodifiableMap(outcomes);
    }

    /** Returns this journal with one more step. A step that is there already keeps its first outcome. */
    Journal with(String step, byte[] outcome) {
        Map<String, byte[]> more = new LinkedHashMap<>(outcomes);
        more.putIfAbsent(step, outcome);
        return new Journal(input, more);
    }

    Journal with(DurableInput changed) {
        return new Journal(changed, outcomes);
    }

    public byte[] write() {
        ByteWriter out = new ByteWriter();
        input().ifPresent(present -> present.write(out));
        outcomes.forEach((step, outcome) -> out.text(step).bytes(outcome));
        return out.toBytes();
    }
}
