package dev.semel.internal.record;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What any node needs to finish durable work. It comes first in the record's {@link Journal}, so it is erased when the
 * work completes.
 *
 * @param input the input, as a {@link StoredOutcome}
 * @param caller the first call's caller, or empty
 * @param threadState what was saved from the first caller's thread
 * @param declaredSteps the steps that the operation had then, and at every attempt since; any other was added by a deploy
 * @param earlySteps the steps that a callback settled while no attempt was inside them
 * @param rejection what the call ends with after its last undo, as a {@link StoredOutcome}, or no bytes
 */
@SuppressWarnings("ArrayRecordComponent")
public record DurableInput(
        byte[] input,
        String caller,
        Map<String, String> threadState,
        List<String> declaredSteps,
        List<String> earlySteps,
        byte[] rejection) {

    static DurableInput read(ByteReader in) {
        return readAfter(in.bytes(), in);
    }

    /** Passes and checks what {@link #read} would read, without copying the input. */
    static void skip(ByteReader in) {
        in.skipBytes();
        readAfter(new byte[0], in);
    }

    private static DurableInput readAfter(byte[] input, ByteReader in) {
        String caller = in.text();
        Map<String, String> threadState = new LinkedHashMap<>();
        for (String name : readNames(in)) {
            if (threadState.put(name, in.text()) != null) {
                throw FormatException.damaged();
            }
        }
        return new DurableInput(input, caller, threadState, readNames(in), readNames(in), in.bytes());
    }

    byte[] write() {
        ByteWriter out = new ByteWriter();
        writeNames(out.bytes(input).text(caller), threadState.keySet());
        threadState.values().forEach(out::text);
        writeNames(out, declaredSteps);
        writeNames(out, earlySteps);
        return out.bytes(rejection).toBytes();
    }

    DurableInput withDeclaredAmong(Collection<String> steps) {
        List<String> fewer = declaredSteps.stream().filter(steps::contains).toList();
        return new DurableInput(input, caller, threadState, fewer, earlySteps, rejection);
    }

    DurableInput withEarlyStep(String step) {
        List<String> more = Stream.concat(earlySteps.stream(), Stream.of(step)).toList();
        return new DurableInput(input, caller, threadState, declaredSteps, more, rejection);
    }

    /** Returns this with a rejection. One that is there already stays. */
    DurableInput withRejection(byte[] stored) {
        return rejection.length > 0
                ? this
                : new DurableInput(input, caller, threadState, declaredSteps, earlySteps, stored);
    }

    private static List<String> readNames(ByteReader in) {
        List<String> names = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            names.add(in.text());
        }
        return names;
    }

    private static void writeNames(ByteWriter out, Collection<String> names) {
        out.number(names.size());
        names.forEach(out::text);
    }
}
