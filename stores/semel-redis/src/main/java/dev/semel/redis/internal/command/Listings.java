package dev.semel.redis.internal.command;

import dev.semel.redis.internal.protocol.Failures;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.Reply;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.redis.internal.routing.Router;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import io.lettuce.core.protocol.CommandType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists records in two steps: find their ids, then read each without its payload. */
public final class Listings {
    private static final int MAX_LIMIT = 1000;

    private final KeyLayout layout;
    private final Router router;
    private final CommandQueues queues;

    public Listings(KeyLayout layout, Router router, CommandQueues queues) {
        this.layout = layout;
        this.router = router;
        this.queues = queues;
    }

    /** Merges the shards' indexes. A member is a deadline followed by an id, and the cursor is the last one listed. */
    public CompletableFuture<Page<StoredRecord>> unfinished(@Nullable String cursor, int limit) {
        requireValid(limit);
        Object from = cursor == null ? "-" : justAfter(cursor);
        return all(IntStream.range(0, layout.shards())
                        .mapToObj(shard -> router.send(
                                shard,
                                Request.of(
                                        CommandType.ZRANGEBYLEX, layout.index(shard), from, "+", "LIMIT", 0, limit))))
                .thenCompose(replies -> {
                    List<byte[]> members = replies.stream()
                            .flatMap(Reply::strings)
                            .sorted(Arrays::compareUnsigned)
                            .limit(limit)
                            .toList();
                    String next = members.size() < limit ? null : encode(members.get(limit - 1));
                    return page(members.stream().map(Listings::commandFor), false, next);
                });
    }

    /** Scans one primary after another, since completed records have no index to slow down their writes. */
    public CompletableFuture<Page<StoredRecord>> completed(@Nullable String cursor, int limit) {
        requireValid(limit);
        Scan from = cursor == null ? new Scan(0, "0", List.of()) : Scan.parse(cursor, layout.shards());
        CompletableFuture<Scan> scanned =
                from.found().isEmpty() ? advance(from, limit) : CompletableFuture.completedFuture(from);
        return scanned.thenCompose(scan -> {
            int taken = Math.min(limit, scan.found().size());
            Scan rest = new Scan(
                    scan.shard(),
                    scan.position(),
                    scan.found().subList(taken, scan.found().size()));
            String next = rest.shard() == layout.shards() && rest.found().isEmpty() ? null : rest.cursor();
            return page(scan.found().stream().limit(taken).map(id -> RecordCommand.list(id, 0)), true, next);
        });
    }

    private CompletableFuture<Scan> advance(Scan from, int count) {
        Request scan = Request.of(CommandType.SCAN, from.position(), "MATCH", layout.recordPattern(), "COUNT", count);
        return router.send(from.shard(), scan).thenApply(reply -> {
            String position = reply.text(0);
            int shard = !position.equals("0")
                    ? from.shard()
                    : router.oneShardOfEachPrimary().stream()
                            .filter(first -> first > from.shard())
                            .findFirst()
                            .orElse(layout.shards());
            return new Scan(
                    shard,
                    position,
                    reply.nested(1)
                            .strings()
                            .map(layout::idIn)
                            .flatMap(Optional::stream)
                            .distinct()
                            .toList());
        });
    }

    /** A record may have changed since its id was found, so it is judged by what it is now. */
    private CompletableFuture<Page<StoredRecord>> page(
            Stream<RecordCommand<Optional<StoredRecord>>> commands, boolean completed, @Nullable String next) {
        return all(commands.map(queues::submit))
                .thenApply(records -> new Page<>(
                        records.stream()
                                .flatMap(Optional::stream)
                                .filter(record -> record.completed() == completed)
                                .sorted(Comparator.comparingLong(StoredRecord::deadline))
                                .toList(),
                        next));
    }

    private static RecordCommand<Optional<StoredRecord>> commandFor(byte[] member) {
        return RecordCommand.list(
                RecordId.of(Arrays.copyOfRange(member, Long.BYTES, member.length)),
                ByteBuffer.wrap(member).getLong());
    }

    private static byte[] justAfter(String cursor) {
        byte[] member = decode(cursor);
        if (member.length <= Long.BYTES + RecordId.DIGEST_BYTES || member[0] != 0) {
            throw Failures.badCursor();
        }
        return ByteBuffer.allocate(1 + member.length)
                .put((byte) '(')
                .put(member)
                .array();
    }

    private static void requireValid(int limit) {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw new IllegalArgumentException("a page holds 1 to 1,000 records, not " + limit);
        }
    }

    private static <T> CompletableFuture<List<T>> all(Stream<CompletableFuture<T>> calls) {
        List<CompletableFuture<T>> started = calls.toList();
        return CompletableFuture.allOf(started.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> started.stream().map(CompletableFuture::join).toList());
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    private static byte[] decode(String text) {
        try {
            return Base64.getUrlDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw Failures.badCursor();
        }
    }

    /**
     * How far a scan has come.
     *
     * @param shard a shard of the primary being scanned, or the number of shards after the last
     * @param found ids not listed yet; SCAN may return a few more than were asked for, and cannot resume among them
     */
    private record Scan(int shard, String position, List<RecordId> found) {
        static Scan parse(String cursor, int shards) {
            try {
                String[] parts = cursor.split("\\.", -1);
                int shard = Integer.parseUnsignedInt(parts[0]);
                String position = Long.toUnsignedString(Long.parseUnsignedLong(parts[1]));
                List<RecordId> found = new ArrayList<>();
                Stream.of(parts).skip(2).forEach(id -> found.add(RecordId.of(decode(id))));
                if (shard < 0 || shard > shards || (shard == shards && found.isEmpty())) {
                    throw Failures.badCursor();
                }
                return new Scan(shard, position, found);
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                throw Failures.badCursor();
            }
        }

        String cursor() {
            return shard + "." + position
                    + found.stream().map(id -> "." + encode(id.bytes())).collect(Collectors.joining());
        }
    }
}
