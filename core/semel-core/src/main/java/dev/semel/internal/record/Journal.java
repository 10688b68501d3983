package dev.semel.internal.record;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The payload of an unfinished record: for durable work its {@link DurableInput}, and then the finished steps, each as
 * its name and its {@link StoredOutcome}. So steps live exactly as long as their operation's record.
 */
public final class Journal {
    private final byte[] payload;

    /** Where the steps begin. The input before them can have megabytes, so it is copied only when it is asked for. */
    private final int inputLength;

    private final Map<String, byte[]> outcomes;

    private Journal(byte[] payload, int inputLength, Map<String, byte[]> outcomes) {
        this.payload = payload;
        this.inputLength = inputLength;
        this.outcomes = outcomes;
    }

    /** Returns the journal of durable work that has finished no step. */
    public static Journal startingWith(DurableInput input) {
        return new Journal(new byte[0], 0, Map.of()).with(input);
    }

    /** Reads a record's journal, or throws {@link FormatException} if it is damaged. */
    public static Journal of(RecordData data) {
        return read(data.payload(), data.request().durable());
    }

    static Journal read(byte[] payload, boolean durable) {
        ByteReader in = new ByteReader(payload);
        if (durable) {
            DurableInput.skip(in);
        }
        int inputLength = in.position();
        Map<String, byte[]> outcomes = new LinkedHashMap<>();
        while (in.hasMore()) {
            if (outcomes.put(in.text(), in.bytes()) != null) {
                throw FormatException.damaged();
            }
        }
        return new Journal(payload, inputLength, outcomes);
    }

    /** Returns the input, which only durable work has. */
    public Optional<DurableInput> input() {
        return inputLength == 0 ? Optional.empty() : Optional.of(DurableInput.read(new ByteReader(payload)));
    }

    /** Returns the stored outcomes by step. */
    public Map<String, byte[]> outcomes() {
        return Collections.unmodifiableMap(outcomes);
    }

    /** Returns this journal with one more step. A step that is there already keeps its first outcome. */
    Journal with(String step, byte[] outcome) {
        if (outcomes.containsKey(step)) {
            return this;
        }
        Map<String, byte[]> more = new LinkedHashMap<>(outcomes);
        more.put(step, outcome);
        byte[] entry = new ByteWriter().text(step).bytes(outcome).toBytes();
        return new Journal(ByteWriter.concat(payload, entry), inputLength, more);
    }

    Journal with(DurableInput changed) {
        byte[] input = changed.write();
        byte[] steps = Arrays.copyOfRange(payload, inputLength, payload.length);
        return new Journal(ByteWriter.concat(input, steps), input.length, outcomes);
    }

    /** Returns the stored form. The array is shared, so do not change it. */
    public byte[] write() {
        return payload;
    }
}
