package dev.semel.redis.internal.command;

import dev.semel.internal.Paging;
import dev.semel.store.Page;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the listings have in common: cursors, and reading the items of a page together. */
final class Pages {
    private Pages() {}

    /** Starts all the reads, and returns what they found, in their order. */
    static <T> CompletableFuture<Page<T>> of(Stream<CompletableFuture<Optional<T>>> reads, @Nullable String next) {
        return all(reads)
                .thenApply(found ->
                        new Page<>(found.stream().flatMap(Optional::stream).toList(), next));
    }

    static <T> CompletableFuture<List<T>> all(Stream<CompletableFuture<T>> calls) {
        List<CompletableFuture<T>> started = calls.toList();
        return CompletableFuture.allOf(started.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> started.stream().map(CompletableFuture::join).toList());
    }

    /** Returns the bound of a range in an index, which excludes the member that these parts make. */
    static byte[] excluding(byte[] start, byte[] rest) {
        return ByteBuffer.allocate(1 + start.length + rest.length)
                .put((byte) '(')
                .put(start)
                .put(rest)
                .array();
    }

    static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    static byte[] decode(String cursor) {
        try {
            return Base64.getUrlDecoder().decode(cursor);
        } catch (IllegalArgumentException e) {
            throw Paging.badCursor();
        }
    }
}
