package dev.semel.internal.record;

import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.record.RecordData.ResolverTurn;
import java.time.Duration;
import java.util.Arrays;

/**
 * The stored form of a record's header. Its version also stands for the form of the payload.
 *
 * <p>Version 2 is the fields of version 1, then a set of bits that says which optional fields follow. A reader refuses
 * a bit or a kind that it does not know, so a feature that gives a record a new meaning takes a new bit or kind: a node
 * without the feature then answers "try again", and neither frees nor reruns the record.
 */
final class HeaderFormat {
    private static final int VERSION = 2;
    private static final byte[] NONE = {};

    private static final int SCHEME = 1;
    private static final int TENANT = 1 << 1;
    private static final int SETTLE = 1 << 2;
    private static final int DOWNSTREAM_SEED = 1 << 3;
    private static final int FREED = 1 << 4;
    private static final int WORK_TIME = 1 << 5;
    private static final int PHASE = 1 << 6;
    private static final int CONTINUES_ELSEWHERE = 1 << 7;
    private static final int PAYLOAD_TAIL = 1 << 8;
    private static final int KNOWN_FIELDS =
            SCHEME | TENANT | SETTLE | DOWNSTREAM_SEED | FREED | WORK_TIME | PHASE | CONTINUES_ELSEWHERE | PAYLOAD_TAIL;

    private HeaderFormat() {}

    static byte[] write(RecordData data) {
        return write(data, data.payload().length);
    }

    /** Writes the header of a record whose stored payload is only the start of its data's. The header holds the rest. */
    static byte[] write(RecordData data, int storedPayloadLength) {
        byte[] tail = Arrays.copyOfRange(data.payload(), storedPayloadLength, data.payload().length);
        Request request = data.request();
        Progress progress = data.progress();
        ResolverTurn resolverTurn = data.resolverTurn();
        int fields = optionalFields(request)
                | (progress.phase() == Phase.FREED ? FREED : 0)
                | (progress.phase().number == 0 ? 0 : PHASE)
                | (tail.length == 0 ? 0 : PAYLOAD_TAIL);
        ByteWriter out = new ByteWriter()
                .number(VERSION)
                .text(request.namespace())
                .text(request.operation())
                .bytes(request.fingerprint())
                .bytes(request.credential())
                .text(request.reference())
                .number(request.retention().toMillis())
                .number(request.kind().number)
                .number(progress.owner())
                .text(progress.step())
                .number(progress.finishedSteps())
                .text(progress.cause())
                .number(progress.resumedAt())
                .number(resolverTurn.token())
                .number(resolverTurn.until())
                .number(resolverTurn.unknownAnswers())
                .number(fields);
        if (has(fields, SCHEME)) {
            out.number(request.scheme());
        }
        if (has(fields, TENANT)) {
            out.text(request.tenant());
        }
        if (has(fields, SETTLE)) {
            out.number(request.settle().toMillis());
        }
        if (has(fields, WORK_TIME)) {
            out.number(request.workTime().toMillis());
        }
        if (has(fields, DOWNSTREAM_SEED)) {
            out.bytes(request.downstreamSeed());
        }
        if (has(fields, PHASE)) {
            out.number(progress.phase().number);
        }
        if (request.durable()) {
            Progress.Durable durable = progress.durable();
            out.number(durable.attempts())
                    .number(durable.parked() ? 1 : 0)
                    .number(durable.undoing() ? 1 : 0)
                    .text(durable.suspendedStep());
        }
        if (has(fields, PAYLOAD_TAIL)) {
            out.bytes(tail);
        }
        return out.toBytes();
    }

    static RecordData read(byte[] header, byte[] payload, boolean completed) {
        ByteReader in = new ByteReader(header);
        int version = in.count();
        if (version > VERSION) {
            throw FormatException.newer("has format version " + version);
        }
        String namespace = in.text();
        String operation = in.text();
        byte[] fingerprint = in.bytes();
        byte[] credential = in.bytes();
        String reference = in.text();
        Duration retention = Duration.ofMillis(in.number());
        RecordKind kind = version == VERSION ? kind(in.count()) : in.flag() ? RecordKind.STEPPED : RecordKind.LEASED;
        long owner = in.number();
        String step = in.text();
        int finishedSteps = in.count();
        String cause = in.text();
        long resumedAt = in.number();
        ResolverTurn resolverTurn = new ResolverTurn(in.number(), in.number(), in.count());

        int fields = version == VERSION ? in.count() : 0;
        if (has(fields, ~KNOWN_FIELDS)) {
            throw FormatException.newer("has a field that this version does not know");
        }
        Request request = new Request(
                namespace,
                operation,
                fingerprint,
                credential,
                reference,
                retention,
                kind,
                has(fields, SCHEME) ? in.count() : 1,
                has(fields, TENANT) ? in.text() : "",
                has(fields, SETTLE) ? Duration.ofMillis(in.number()) : Request.DEFAULT_SETTLE,
                has(fields, WORK_TIME) ? Duration.ofMillis(in.number()) : Duration.ZERO,
                has(fields, DOWNSTREAM_SEED) ? in.bytes() : NONE,
                has(fields, CONTINUES_ELSEWHERE));
        // Most phases have no number: a stopped owner always gives a cause, and a pending step has a name.
        Phase unfinished =
                has(fields, FREED) ? Phase.FREED : Phase.of(!cause.isEmpty(), !request.stepped() || !step.isEmpty());
        Phase phase = has(fields, PHASE) ? phase(in.count()) : completed ? Phase.COMPLETED : unfinished;
        Progress.Durable durable = request.durable()
                ? new Progress.Durable(in.count(), in.flag(), in.flag(), in.text())
                : Progress.Durable.NONE;
        Progress progress = new Progress(phase, owner, step, finishedSteps, cause, resumedAt, durable);
        byte[] tail = has(fields, PAYLOAD_TAIL) ? in.bytes() : NONE;
        boolean inconsistent = phase.isFinal() != completed
                || (has(fields, FREED) && has(fields, PHASE))
                || (has(fields, PAYLOAD_TAIL) && (completed || tail.length == 0))
                || (fields & ~(FREED | PHASE | PAYLOAD_TAIL)) != optionalFields(request);
        if (version == 0 || in.hasMore() || inconsistent) {
            throw FormatException.damaged();
        }
        // A listing leaves the payload out, and its tail alone means nothing.
        byte[] whole = payload.length == 0 ? payload : ByteWriter.concat(payload, tail);
        // Version 1 made downstream keys from the fingerprint alone.
        boolean keepsOldKeys = version == 1 && credential.length > 0;
        return new RecordData(
                keepsOldKeys ? request.withDownstreamSeed(fingerprint) : request, progress, resolverTurn, whole);
    }

    /** A field is written only if it differs from its default. */
    private static int optionalFields(Request request) {
        return (request.scheme() == 1 ? 0 : SCHEME)
                | (request.tenant().isEmpty() ? 0 : TENANT)
                | (request.settle().toMillis() == Request.DEFAULT_SETTLE.toMillis() ? 0 : SETTLE)
                | (request.workTime().toMillis() == 0 ? 0 : WORK_TIME)
                | (request.downstreamSeed().length == 0 ? 0 : DOWNSTREAM_SEED)
                | (request.continuesElsewhere() ? CONTINUES_ELSEWHERE : 0);
    }

    private static boolean has(int fields, int field) {
        return (fields & field) != 0;
    }

    private static Phase phase(int number) {
        return Arrays.stream(Phase.values())
                .filter(phase -> number != 0 && phase.number == number)
                .findFirst()
                .orElseThrow(() -> FormatException.newer("is in a phase that this version does not know"));
    }

    private static RecordKind kind(int number) {
        for (RecordKind kind : RecordKind.values()) {
            if (kind.number == number) {
                return kind;
            }
        }
        throw FormatException.newer("is of a kind that this version does not know");
    }
}
