package dev.semel.internal.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.Sha256;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.record.RecordData.ResolverTurn;
import dev.semel.store.RecordId;
import dev.semel.testing.Fuzz;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** A stored form is never misread if the only bytes that read as a value are those that the value is written as. */
class FormatsFuzzTest {
    private static final Set<String> BOTH = Set.of("read", "refused");
    private static final byte[] NONE = {};

    @Test
    void anyHeaderReadsBackAsItWas() {
        Fuzz.run(300, fuzz -> {
            RecordData contents = contents(fuzz);

            assertThat(HeaderFormat.read(
                            HeaderFormat.write(contents),
                            NONE,
                            contents.progress().phase().isFinal()))
                    .usingRecursiveComparison()
                    .isEqualTo(contents);
        });
    }

    @Test
    void aDamagedHeaderIsRefusedUnlessItIsAnotherHeader() {
        Fuzz.run(
                10_000,
                BOTH,
                fuzz -> rewrite(fuzz.mutate(headerWithAnyTail(fuzz)), bytes -> {
                    RecordData read = HeaderFormat.read(bytes, new byte[1], false);
                    // Damage can leave a whole header of version 1, which is never written.
                    return bytes[0] == 1 ? bytes : HeaderFormat.write(read, 1);
                }));
    }

    private static byte[] rewritten(Journal read) {
        Journal journal = read.input().map(Journal::startingWith).orElse(Journal.read(NONE, false));
        for (Map.Entry<String, byte[]> step : read.outcomes().entrySet()) {
            journal = journal.with(step.getKey(), step.getValue());
        }
        return journal.write();
    }

    private static byte[] headerWithAnyTail(Fuzz fuzz) {
        RecordData data = contents(fuzz);
        return HeaderFormat.write(
                new RecordData(
                        data.request(), data.progress(), data.resolverTurn(), fuzz.oneIn(2) ? NONE : fuzz.bytes(4)),
                0);
    }

    @Test
    void anyEndingReadsBackAndADamagedOneIsRefusedUnlessItIsAnother() {
        Fuzz.run(5_000, BOTH, fuzz -> {
            StoredOutcome ending = ending(fuzz);

            StoredOutcome read = StoredOutcome.read(ending.write());

            assertThat(read).returns(ending.kind(), StoredOutcome::kind).returns(ending.name(), StoredOutcome::name);
            assertThat(read.bytes()).isEqualTo(ending.bytes());
            return rewrite(
                    fuzz.mutate(ending.write()),
                    bytes -> StoredOutcome.read(bytes).write());
        });
    }

    @Test
    void anyJournalReadsBackInOrderAndADamagedOneIsRefusedUnlessItIsAnother() {
        Fuzz.run(5_000, BOTH, fuzz -> {
            Map<String, byte[]> endings = new LinkedHashMap<>();
            boolean durable = fuzz.oneIn(2);
            Journal journal = durable
                    ? Journal.startingWith(new DurableInput(
                            fuzz.bytes(4),
                            text(fuzz),
                            Map.of(text(fuzz), text(fuzz)),
                            fuzz.list(3, () -> text(fuzz)),
                            fuzz.list(1, () -> text(fuzz)),
                            fuzz.bytes(2)))
                    : Journal.read(NONE, false);
            for (String step : fuzz.list(4, () -> fuzz.text("01é", 2))) {
                byte[] ending = ending(fuzz).write();
                endings.putIfAbsent(step, ending);
                journal = journal.with(step, ending);
            }

            Map<String, byte[]> read = Journal.read(journal.write(), durable).outcomes();

            assertThat(read.keySet()).containsExactlyElementsOf(endings.keySet());
            read.forEach((step, ending) -> assertThat(ending).isEqualTo(endings.get(step)));
            return rewrite(fuzz.mutate(journal.write()), bytes -> rewritten(Journal.read(bytes, durable)));
        });
    }

    @Test
    void aMistypedIdIsReadOrRefusedInWordsThatAreSafeToPrint() {
        Fuzz.run(3_000, BOTH, fuzz -> {
            RecordId id = RecordId.of(Arrays.copyOf(fuzz.bytes(30), RecordId.DIGEST_BYTES + 1 + fuzz.below(9)));
            String typed = fuzz.mutate(new PrintedId(id, (int) fuzz.number(32)).toString(), "-", "%", "%0", "f", " ");
            PrintedId read;
            try {
                read = PrintedId.parse(typed);
            } catch (IllegalArgumentException e) {
                assertThat(e.getMessage()).contains("is not a record id").doesNotContainPattern("\\p{Cc}");
                return "refused";
            }
            assertThat(PrintedId.parse(read.toString())).isEqualTo(read);
            assertThat(typed.strip()).startsWithIgnoringCase(read.toString().substring(0, 42));
            return "read";
        });
    }

    private static String rewrite(byte[] stored, UnaryOperator<byte[]> readAndWrite) {
        try {
            assertThat(readAndWrite.apply(stored)).isEqualTo(stored);
            return "read";
        } catch (FormatException e) {
            return "refused";
        }
    }

    private static RecordData contents(Fuzz fuzz) {
        RecordKind kind = fuzz.oneOf(RecordKind.values());
        List<Phase> phases = new ArrayList<>(List.of(Phase.values()));
        boolean stepped = kind == RecordKind.STEPPED || kind == RecordKind.DURABLE;
        phases.removeIf(between -> !stepped && (between == Phase.BETWEEN_STEPS || between == Phase.INTERRUPTED));
        Phase phase = phases.get(fuzz.below(phases.size()));
        Progress.Durable durable = kind == RecordKind.DURABLE
                ? new Progress.Durable(count(fuzz), fuzz.oneIn(2), fuzz.oneIn(2), text(fuzz))
                : Progress.Durable.NONE;
        String step = phase.hasPendingEffect() ? (stepped ? "s" : "") + text(fuzz) : "";
        String cause = phase.hasStopped() ? "c" + text(fuzz) : "";
        return new RecordData(
                new Request(
                        text(fuzz),
                        text(fuzz),
                        Sha256.of(fuzz.bytes(1)),
                        fuzz.bytes(16),
                        text(fuzz),
                        Duration.ofMillis(fuzz.number(41)),
                        kind,
                        fuzz.oneIn(2) ? 1 : count(fuzz),
                        text(fuzz),
                        fuzz.oneIn(2) ? Request.DEFAULT_SETTLE : Duration.ofMillis(fuzz.number(41)),
                        Duration.ofMillis(fuzz.oneIn(2) ? 0 : fuzz.number(41)),
                        fuzz.bytes(2)),
                new Progress(phase, fuzz.number(64), step, count(fuzz), cause, fuzz.number(63), durable),
                new ResolverTurn(fuzz.number(64), fuzz.number(63), count(fuzz)),
                NONE);
    }

    private static StoredOutcome ending(Fuzz fuzz) {
        StoredOutcome.Kind kind = fuzz.oneOf(StoredOutcome.Kind.values());
        return switch (kind) {
            case VALUE -> new StoredOutcome(kind, "", fuzz.bytes(5));
            case REJECTION -> new StoredOutcome(kind, text(fuzz), fuzz.bytes(5));
            default -> StoredOutcome.of(kind);
        };
    }

    private static int count(Fuzz fuzz) {
        return (int) fuzz.number(31);
    }

    private static String text(Fuzz fuzz) {
        return fuzz.text("a\0é\ufffd😀", fuzz.oneIn(10) ? 100 : 3);
    }
}
