package dev.semel.redis;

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
final class RecordCommand<T> {
    private static final byte CLAIM = 1;
    private static final byte REPLACE = 2;
    private static final byte REMOVE = 3;
    private static final byte READ = 4;
    private static final byte LIST = 5;
    private static final byte READ_REPLICATED = 6;
    private static final int COMMAND_HEAD_BYTES = 17;
    private static final int BODY_HEAD_BYTES = 11;

    private interface Decoder<T> {
        T decode(RecordCommand<T> command, Reply reply, int index);
    }

    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final long queuedAt = System.nanoTime();
    private final RecordId id;
    private final byte[] bytes;
    private final Decoder<T> decoder;

    private RecordCommand(RecordId id, byte[] bytes, Decoder<T> decoder) {
        this.id = id;
        this.bytes = bytes;
        this.decoder = decoder;
    }

    static RecordCommand<Optional<StoredRecord>> claim(Write write) {
        Objects.requireNonNull(write.term(), "a claim needs a term");
        if (write.completed()) {
            throw new IllegalArgumentException("a claim stores an unfinished record");
        }
        return new RecordCommand<>(write.id(), encode(CLAIM, 0, write), RecordCommand::found);
    }

    static RecordCommand<Boolean> replace(long stamp, Write write) {
        if (write.completed()) {
            Objects.requireNonNull(write.term(), "a completion needs a term");
        }
        return new RecordCommand<>(write.id(), encode(REPLACE, stamp, write), RecordCommand::wrote);
    }

    static RecordCommand<Boolean> remove(RecordId id, long stamp) {
        return new RecordCommand<>(id, head(REMOVE, null, stamp, 0).array(), RecordCommand::wrote);
    }

    static RecordCommand<Optional<StoredRecord>> read(RecordId id) {
        return new RecordCommand<>(id, head(READ, null, 0, 0).array(), RecordCommand::found);
    }

    /**
     * Reads a record, and fails unless the replicas have all that the read saw. Semel reads to learn the fate of a write
     * that was not acknowledged, and the primary's copy alone must not pass for that acknowledgement.
     */
    static RecordCommand<Optional<StoredRecord>> readReplicated(RecordId id) {
        return new RecordCommand<>(id, head(READ_REPLICATED, null, 0, 0).array(), (command, reply, index) -> {
            reply.requireAcknowledged();
            return command.found(reply, index);
        });
    }

    /** Reads a record without its payload, and drops its index member of this deadline if that is stale. */
    static RecordCommand<Optional<StoredRecord>> list(RecordId id, long indexedDeadline) {
        return new RecordCommand<>(id, head(LIST, null, indexedDeadline, 0).array(), RecordCommand::found);
    }

    RecordId id() {
        return id;
    }

    byte[] bytes() {
        return bytes;
    }

    boolean writes() {
        return bytes[0] != READ && bytes[0] != LIST;
    }

    long queuedAt() {
        return queuedAt;
    }

    CompletableFuture<T> result() {
        return result;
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
        byte[] payload = new byte[bytes[0] == LIST ? 0 : in.remaining()];
        in.get(payload);
        return Optional.of(new StoredRecord(id, stamp, completed, createdAt, deadline, reply.time(), header, payload));
    }

    private static byte[] encode(byte verb, long quoted, Write write) {
        if (write.header().length > Write.MAX_HEADER_BYTES) {
            throw new IllegalArgumentException("a header has at most " + Write.MAX_HEADER_BYTES + " bytes");
        }
        return head(verb, write.term(), quoted, BODY_HEAD_BYTES + write.header().length + write.payload().length)
                .put((byte) (write.completed() ? 1 : 0))
                .putLong(write.stamp())
                .putShort((short) write.header().length)
                .put(write.header())
                .put(write.payload())
                .array();
    }

    private static ByteBuffer head(byte verb, @Nullable Duration term, long quoted, int bodyBytes) {
        return ByteBuffer.allocate(COMMAND_HEAD_BYTES + bodyBytes)
                .put(verb)
                .putLong(term == null ? -1 : Math.max(0, term.toMillis()))
                .putLong(quoted);
    }
}
