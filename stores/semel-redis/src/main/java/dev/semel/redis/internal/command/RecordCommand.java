package dev.semel.redis.internal.command;

import dev.semel.redis.internal.protocol.Reply;
import dev.semel.store.Edit;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One command for {@code records.lua}, which describes the bytes, and the future of its answer. */
public final class RecordCommand<T> {
    /** The length of a command: its verb, term and expected stamp. */
    static final int BYTES = 17;

    private static final byte CLAIM = 1;
    private static final byte REPLACE = 2;
    private static final byte REPLACE_UPLOADED = 3;
    private static final byte REPLACE_HEADER = 4;
    private static final byte REMOVE = 5;
    private static final byte READ = 6;
    private static final byte LIST = 7;
    private static final byte PUT = 8;
    private static final long NO_TERM = -1;
    private static final byte[] NO_BODY = {};
    private static final int BODY_HEAD_BYTES = 11;

    /** The format, creation time and deadline, which the script puts before a body. */
    private static final int RECORD_START_BYTES = 17;

    private interface Decoder<T> {
        T decode(RecordCommand<T> command, Reply reply, int index);
    }

    final CompletableFuture<T> result = new CompletableFuture<>();
    final long queuedAt = System.nanoTime();
    final RecordId id;
    final byte[] body;
    private final byte verb;
    private final long expected;
    private final long term;
    private final Decoder<T> decoder;

    private RecordCommand(byte verb, RecordId id, long expected, @Nullable Write write, Decoder<T> decoder) {
        this(verb, id, expected, millis(write == null ? null : write.term()), write, decoder);
    }

    private RecordCommand(byte verb, RecordId id, long expected, long term, @Nullable Write write, Decoder<T> decoder) {
        this.verb = verb;
        this.id = id;
        this.expected = expected;
        this.term = term;
        this.body = write == null ? NO_BODY : bodyOf(write, verb == REPLACE_UPLOADED ? RECORD_START_BYTES : 0);
        this.decoder = decoder;
    }

    public static RecordCommand<Optional<StoredRecord>> claim(Write write) {
        Objects.requireNonNull(write.term(), "a claim needs a term");
        write.requirePayload();
        return new RecordCommand<>(CLAIM, write.id(), 0, write, (command, reply, index) -> {
            Optional<StoredRecord> found = command.found(reply, index);
            // A replay must not return a result that a failover could lose. For an unfinished record, Semel's next
            // step is a write, which waits for the replicas itself.
            if (found.isPresent() && found.get().completed()) {
                reply.requireReplicated();
            }
            return found;
        });
    }

    public static RecordCommand<Boolean> replace(long stamp, Write write) {
        if (write.completed()) {
            Objects.requireNonNull(write.term(), "a completion needs a term");
        }
        return overwrite(write.payloadLength() > Batch.MAX_BYTES ? REPLACE_UPLOADED : REPLACE, stamp, write);
    }

    static RecordCommand<Boolean> edit(Edit edit) {
        Write write = edit.write();
        return write == null ? remove(edit.id(), edit.stamp()) : overwrite(REPLACE, edit.stamp(), write);
    }

    private static RecordCommand<Boolean> overwrite(byte withPayload, long stamp, Write write) {
        return new RecordCommand<>(
                write.payload() == null ? REPLACE_HEADER : withPayload, write.id(), stamp, write, RecordCommand::wrote);
    }

    /** Stores a copy. A record that is already there counts as stored, so the replicas must have that too. */
    static RecordCommand<Boolean> put(StoredRecord copy) {
        Write write = new Write(copy.id(), copy.stamp(), copy.completed(), null, copy.header(), copy.payload());
        return new RecordCommand<>(
                PUT, copy.id(), copy.createdAt(), copy.deadline(), write, (command, reply, index) -> {
                    reply.requireAcknowledged();
                    return reply.wrote(index);
                });
    }

    public static RecordCommand<Boolean> remove(RecordId id, long stamp) {
        return new RecordCommand<>(REMOVE, id, stamp, null, RecordCommand::wrote);
    }

    /**
     * Reads a record, and fails unless the replicas have all that the read saw. Semel reads to learn whether an
     * unacknowledged write was applied, and a copy on the primary alone does not prove that it is safe.
     */
    public static RecordCommand<Optional<StoredRecord>> read(RecordId id) {
        return new RecordCommand<>(READ, id, 0, null, (command, reply, index) -> {
            reply.requireAcknowledged();
            return command.found(reply, index);
        });
    }

    /** Reads a record without its payload, and drops its index member of this deadline if that is stale. */
    static RecordCommand<Optional<StoredRecord>> list(RecordId id, long indexedDeadline) {
        return new RecordCommand<>(LIST, id, indexedDeadline, null, RecordCommand::found);
    }

    boolean isUploaded() {
        return verb == REPLACE_UPLOADED;
    }

    boolean claimsUnfinished() {
        return verb == CLAIM && body[0] == 0;
    }

    /** A listing decides nothing, so it needs no durable server and waits for no replica. */
    boolean isConfirmed() {
        return verb != LIST;
    }

    void writeTo(ByteBuffer commands) {
        commands.put(verb).putLong(term).putLong(expected);
    }

    void answer(Reply reply, int index) {
        try {
            result.complete(decoder.decode(this, reply, index));
        } catch (RuntimeException e) {
            result.completeExceptionally(e);
        }
    }

    private boolean wrote(Reply reply, int index) {
        return reply.wrote(index);
    }

    private Optional<StoredRecord> found(Reply reply, int index) {
        if (!(reply.values().get(index) instanceof byte[] value)) {
            // A claim that wrote and a read of nothing both found no record; any other status throws.
            wrote(reply, index);
            return Optional.empty();
        }
        // The script has checked the format byte.
        ByteBuffer in = ByteBuffer.wrap(value).position(1);
        long createdAt = in.getLong();
        long deadline = in.getLong();
        boolean completed = in.get() != 0;
        long stamp = in.getLong();
        int headerLength = Short.toUnsignedInt(in.getShort());
        if (headerLength > in.remaining()) {
            throw Reply.unreadable();
        }
        byte[] header = new byte[headerLength];
        in.get(header);
        byte[] payload = new byte[verb == LIST ? 0 : in.remaining()];
        in.get(payload);
        return Optional.of(new StoredRecord(id, stamp, completed, createdAt, deadline, reply.time(), header, payload));
    }

    private static long millis(@Nullable Duration term) {
        return term == null ? NO_TERM : Math.max(0, term.toMillis());
    }

    private static byte[] bodyOf(Write write, int room) {
        if (write.header().length > Write.MAX_HEADER_BYTES) {
            throw new IllegalArgumentException("a header has at most " + Write.MAX_HEADER_BYTES + " bytes");
        }
        return ByteBuffer.allocate(room + BODY_HEAD_BYTES + write.header().length + write.payloadLength())
                .position(room)
                .put((byte) (write.completed() ? 1 : 0))
                .putLong(write.stamp())
                .putShort((short) write.header().length)
                .put(write.header())
                .put(Objects.requireNonNullElse(write.payload(), NO_BODY))
                .array();
    }
}
