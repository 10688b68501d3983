package dev.semel.redis.internal.command;

import dev.semel.internal.Paging;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.redis.internal.protocol.Script;
import dev.semel.redis.internal.routing.Router;
import dev.semel.store.Edit;
import dev.semel.store.HistoryEntry;
import dev.semel.store.HistoryStore;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import dev.semel.store.Write;
import io.lettuce.core.protocol.CommandType;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The history, and the edits that add to it. {@code entries.lua} describes the bytes. */
public record RedisHistory(CallLimiter limiter, KeyLayout layout, Router router) implements HistoryStore {
    private static final byte FORMAT = 1;
    private static final int ENTRY_HEAD_BYTES = 19;
    private static final int MAX_PURGED_PER_CALL = 1000;

    /** An index member ends in a position: the entry's time and id. */
    private static final int POSITION_BYTES = 16;

    private static final byte[] NONE = {};
    private static final byte[] AFTER_EVERY_POSITION = {-1};
    private static final Comparator<HistoryEntry> NEWEST_FIRST = Comparator.comparingLong(HistoryEntry::time)
            .thenComparingLong(HistoryEntry::id)
            .reversed();

    @SuppressWarnings("ArrayRecordComponent")
    private record Member(int shard, byte[] position) {}

    /** Sends the edit in a script call of its own, so that the batches of ordinary calls need no history keys. */
    public CompletionStage<Boolean> edit(Edit edit) {
        Write write = edit.write();
        return limiter.admit(write == null ? 0 : write.payloadLength(), () -> {
            int shard = layout.shardOf(edit.id().bytes());
            Request.Scripted change =
                    RecordBatch.of(List.of(RecordCommand.edit(edit))).request(layout, shard);
            List<byte[]> keys = new ArrayList<>(change.keys());
            keys.addAll(layout.history(shard));
            List<byte[]> arguments = new ArrayList<>(change.arguments());
            HistoryEntry entry = edit.entry();
            arguments.addAll(entry == null ? List.of(NONE, NONE) : List.of(idOf(entry), encode(entry)));
            return router.send(shard, new Request.Scripted(Script.EDIT, keys, arguments, true))
                    .thenApply(reply -> reply.wrote(1));
        });
    }

    @Override
    public CompletionStage<Void> add(HistoryEntry entry) {
        return limiter.admit(
                entry.body().length,
                () -> run(layout.shardOf(entry.recordId().bytes()), true, "add", idOf(entry), encode(entry))
                        .thenAccept(reply -> {}));
    }

    @Override
    public CompletionStage<Page<HistoryEntry>> list(@Nullable RecordId recordId, @Nullable String cursor, int limit) {
        return limiter.admit(() -> {
            Paging.checkLimit(limit);
            byte[] before = cursor == null ? AFTER_EVERY_POSITION : Pages.decode(cursor);
            if (cursor != null && before.length != POSITION_BYTES) {
                throw Paging.badCursor();
            }
            IntStream shards = recordId == null
                    ? IntStream.range(0, layout.shards())
                    : IntStream.of(layout.shardOf(recordId.bytes()));
            return Pages.all(shards.mapToObj(shard -> members(shard, memberPrefix(recordId), before, limit)))
                    .thenCompose(found -> page(found.stream().flatMap(List::stream), limit));
        });
    }

    private CompletableFuture<List<Member>> members(int shard, byte[] prefix, byte[] before, int limit) {
        Request range = Request.of(
                CommandType.ZREVRANGEBYLEX,
                layout.history(shard).get(1),
                Pages.excluding(prefix, before),
                Pages.excluding(prefix, NONE),
                "LIMIT",
                0,
                limit);
        return router.send(shard, range)
                .thenApply(reply -> reply.strings()
                        .map(member -> new Member(shard, Arrays.copyOfRange(member, prefix.length, member.length)))
                        .toList());
    }

    private CompletableFuture<Page<HistoryEntry>> page(Stream<Member> members, int limit) {
        List<Member> newest = members.sorted((a, b) -> Arrays.compareUnsigned(b.position(), a.position()))
                .limit(limit)
                .toList();
        String next = newest.size() < limit
                ? null
                : Pages.encode(newest.get(limit - 1).position());
        return Pages.all(newest.stream().collect(Collectors.groupingBy(Member::shard)).values().stream()
                        .map(this::read))
                .thenApply(entries -> new Page<>(
                        entries.stream()
                                .flatMap(List::stream)
                                .sorted(NEWEST_FIRST)
                                .toList(),
                        next));
    }

    /** Reads the entries of one shard, apart from those that have expired or were purged meanwhile. */
    private CompletableFuture<List<HistoryEntry>> read(List<Member> members) {
        List<byte[]> ids = members.stream()
                .map(member -> Arrays.copyOfRange(member.position(), Long.BYTES, POSITION_BYTES))
                .toList();
        return run(
                        members.get(0).shard(),
                        false,
                        Stream.concat(Stream.of("read"), ids.stream()).toArray())
                .thenApply(reply -> {
                    Reply values = reply.nested(2);
                    return IntStream.range(0, ids.size())
                            .filter(i -> values.has(i))
                            .mapToObj(i -> decode(ids.get(i), values.bytes(i)))
                            .filter(entry -> entry.time() + entry.retention().toMillis() > reply.time())
                            .toList();
                });
    }

    @Override
    public CompletionStage<Integer> purge(int limit) {
        return limiter.admit(() -> purgeFrom(0, limit));
    }

    private CompletableFuture<Integer> purgeFrom(int shard, int limit) {
        if (shard == layout.shards() || limit <= 0) {
            return CompletableFuture.completedFuture(0);
        }
        int wanted = Math.min(limit, MAX_PURGED_PER_CALL);
        return run(shard, false, "purge", wanted).thenCompose(reply -> {
            int purged = (int) reply.number(2);
            return purgeFrom(purged == wanted ? shard : shard + 1, limit - purged)
                    .thenApply(more -> purged + more);
        });
    }

    private CompletableFuture<Reply> run(int shard, boolean confirmed, Object... arguments) {
        return router.send(
                        shard,
                        new Request.Scripted(
                                Script.HISTORY, layout.history(shard), Request.encode(arguments), confirmed))
                .thenApply(Reply::checked);
    }

    private static byte[] memberPrefix(@Nullable RecordId recordId) {
        if (recordId == null) {
            return new byte[] {'t'};
        }
        byte[] id = recordId.bytes();
        return ByteBuffer.allocate(3 + id.length)
                .put((byte) 'r')
                .putShort((short) id.length)
                .put(id)
                .array();
    }

    /** With the sign bit flipped, ids sort as bytes in the order of their numbers. */
    private static byte[] idOf(HistoryEntry entry) {
        return ByteBuffer.allocate(Long.BYTES)
                .putLong(entry.id() ^ Long.MIN_VALUE)
                .array();
    }

    private static byte[] encode(HistoryEntry entry) {
        byte[] recordId = entry.recordId().bytes();
        return ByteBuffer.allocate(ENTRY_HEAD_BYTES + recordId.length + entry.body().length)
                .put(FORMAT)
                .putLong(entry.time())
                .putLong(entry.retention().toMillis())
                .putShort((short) recordId.length)
                .put(recordId)
                .put(entry.body())
                .array();
    }

    private static HistoryEntry decode(byte[] id, byte[] value) {
        if (value.length < ENTRY_HEAD_BYTES || value[0] != FORMAT) {
            throw Reply.unreadable();
        }
        ByteBuffer in = ByteBuffer.wrap(value).position(1);
        long time = in.getLong();
        Duration retention = Duration.ofMillis(in.getLong());
        int bodyStart = ENTRY_HEAD_BYTES + in.getShort();
        try {
            return new HistoryEntry(
                    ByteBuffer.wrap(id).getLong() ^ Long.MIN_VALUE,
                    RecordId.of(Arrays.copyOfRange(value, ENTRY_HEAD_BYTES, bodyStart)),
                    time,
                    retention,
                    Arrays.copyOfRange(value, bodyStart, value.length));
        } catch (IllegalArgumentException e) {
            throw Reply.unreadable();
        }
    }
}
