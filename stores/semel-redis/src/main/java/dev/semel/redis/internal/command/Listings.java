package dev.semel.redis.internal.command;

import dev.semel.internal.Paging;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.redis.internal.routing.Router;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import io.lettuce.core.protocol.CommandType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lists records in two steps: it finds their ids, and then reads each without its payload. */
public record Listings(KeyLayout layout, Router router, CommandQueues queues) {

    /** Merges the shards' indexes. A member is a deadline followed by an id, and the cursor is the last one listed. */
    public CompletableFuture<Page<StoredRecord>> unfinished(long from, @Nullable String cursor, int limit) {
        Paging.checkLimit(limit);
        // Every id has at least one byte, so all members with a deadline come after the deadline alone.
        byte[] first =
                Pages.excluding(ByteBuffer.allocate(Long.BYTES).putLong(from).array(), new byte[0]);
        byte[] start = cursor == null ? first : justAfter(Pages.decode(cursor));
        return Pages.all(IntStream.range(0, layout.shards())
                        .mapToObj(shard -> router.send(
                                shard,
                                Request.of(
                                        CommandType.ZRANGEBYLEX, layout.index(shard), start, "+", "LIMIT", 0, limit))))
                .thenCompose(replies -> {
                    List<byte[]> members = replies.stream()
                            .flatMap(Reply::strings)
                            .sorted(Arrays::compareUnsigned)
                            .limit(limit)
                            .toList();
                    String next = members.size() < limit ? null : Pages.encode(members.get(limit - 1));
                    return Pages.of(members.stream().map(this::readMember), next);
                })
                .thenApply(page -> only(false, page));
    }

    public CompletableFuture<Page<StoredRecord>> completed(@Nullable String cursor, int limit) {
        return new KeyScan(layout, router, KeyLayout.Kind.RECORD)
                .page(cursor, limit, id -> queues.submit(RecordCommand.list(RecordId.of(id), 0)))
                .thenApply(page -> only(true, page));
    }

    /** A record may have changed since its id was found, so its state and deadline are checked again. */
    private static Page<StoredRecord> only(boolean completed, Page<StoredRecord> page) {
        return new Page<>(
                page.items().stream()
                        .filter(record -> record.completed() == completed)
                        .sorted(Comparator.comparingLong(StoredRecord::deadline))
                        .toList(),
                page.next());
    }

    private CompletableFuture<Optional<StoredRecord>> readMember(byte[] member) {
        RecordId id = RecordId.of(Arrays.copyOfRange(member, Long.BYTES, member.length));
        return queues.submit(RecordCommand.list(id, ByteBuffer.wrap(member).getLong()));
    }

    private static byte[] justAfter(byte[] member) {
        if (member.length <= Long.BYTES + RecordId.DIGEST_BYTES || member[0] != 0) {
            throw Paging.badCursor();
        }
        return Pages.excluding(member, new byte[0]);
    }
}
