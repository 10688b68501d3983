package dev.semel.redis.internal.command;

import dev.semel.internal.Paging;
import dev.semel.redis.internal.protocol.KeyLayout;
import dev.semel.redis.internal.protocol.KeyLayout.Kind;
import dev.semel.redis.internal.protocol.Request;
import dev.semel.redis.internal.routing.Router;
import dev.semel.store.Page;
import io.lettuce.core.protocol.CommandType;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the keys of one kind, which have no index to slow down their writes, by scanning one primary after another. */
record KeyScan(KeyLayout layout, Router router, Kind kind) {

    /**
     * How far a scan has come.
     *
     * @param shard a shard of the primary being scanned, or the number of shards after the last
     * @param found names not listed yet; SCAN may return a few more than were asked for, and cannot resume among them
     */
    private record Position(int shard, String serverCursor, List<byte[]> found) {}

    /** Returns a page of what {@code read} finds for each id or name. */
    <T> CompletableFuture<Page<T>> page(
            @Nullable String cursor, int limit, Function<byte[], CompletableFuture<Optional<T>>> read) {
        Paging.checkLimit(limit);
        Position from = cursor == null ? new Position(0, "0", List.of()) : parse(cursor);
        CompletableFuture<Position> scanned =
                from.found().isEmpty() ? advance(from, limit) : CompletableFuture.completedFuture(from);
        return scanned.thenCompose(to -> {
            String rest = to.found().stream()
                    .skip(limit)
                    .map(name -> "." + Pages.encode(name))
                    .collect(Collectors.joining());
            String next = to.shard() == layout.shards() && rest.isEmpty()
                    ? null
                    : to.shard() + "." + to.serverCursor() + rest;
            return Pages.of(to.found().stream().limit(limit).map(read), next);
        });
    }

    private CompletableFuture<Position> advance(Position from, int count) {
        Request scan = Request.of(CommandType.SCAN, from.serverCursor(), "MATCH", layout.pattern(kind), "COUNT", count);
        return router.send(from.shard(), scan).thenApply(reply -> {
            Set<ByteBuffer> seen = new HashSet<>();
            List<byte[]> found = reply.nested(1)
                    .strings()
                    .filter(key -> seen.add(ByteBuffer.wrap(key)))
                    .flatMap(key -> layout.nameIn(key, kind).stream())
                    .toList();
            return new Position(
                    reply.text(0).equals("0") ? nextPrimary(from.shard()) : from.shard(), reply.text(0), found);
        });
    }

    private int nextPrimary(int shard) {
        return router.oneShardOfEachPrimary().stream()
                .filter(first -> first > shard)
                .findFirst()
                .orElse(layout.shards());
    }

    private Position parse(String cursor) {
        try {
            String[] parts = cursor.split("\\.", -1);
            int shard = Integer.parseUnsignedInt(parts[0]);
            List<byte[]> found = Stream.of(parts).skip(2).map(Pages::decode).toList();
            int lastShard = found.isEmpty() ? layout.shards() - 1 : layout.shards();
            if (shard < 0 || shard > lastShard || !found.stream().allMatch(kind::allows)) {
                throw Paging.badCursor();
            }
            return new Position(shard, Long.toUnsignedString(Long.parseUnsignedLong(parts[1])), found);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw Paging.badCursor();
        }
    }
}
