package dev.semel.internal.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.runtime.StoreClient;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * A text that is written once, kept in counters: one for its length, and one for each eight of its bytes. A record
 * could hold it whole, but would then be among the users' own in every listing and count.
 */
record CounterText(StoreClient store, String name) {
    static final int MAX_BYTES = 1024 * 1024;

    /** How many requests the store gets at once. */
    private static final int BATCH = 32;

    void write(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        long[] words = new long[wordsFor(bytes.length)];
        ByteBuffer.wrap(Arrays.copyOf(bytes, words.length * Long.BYTES))
                .asLongBuffer()
                .get(words);
        initialize(words);
        store.await(initialize(name, bytes.length));
    }

    /** Call it only once a write has ended. Counters have no plain read, so it would create those that are missing. */
    String read() {
        int length = (int) Math.min(store.await(initialize(name, 0)), MAX_BYTES);
        long[] words = initialize(new long[wordsFor(length)]);
        ByteBuffer bytes = ByteBuffer.allocate(words.length * Long.BYTES);
        bytes.asLongBuffer().put(words);
        return new String(bytes.array(), 0, length, UTF_8);
    }

    private long[] initialize(long[] words) {
        long[] stored = new long[words.length];
        for (int first = 0; first < words.length; first += BATCH) {
            List<CompletableFuture<Long>> batch = IntStream.range(first, Math.min(first + BATCH, words.length))
                    .mapToObj(i -> initialize(name + ":" + i, words[i]))
                    .toList();
            for (int i = 0; i < batch.size(); i++) {
                stored[first + i] = store.await(batch.get(i));
            }
        }
        return stored;
    }

    private CompletableFuture<Long> initialize(String counter, long value) {
        return store.send(() -> store.direct().counters().initialize(counter, value));
    }

    private static int wordsFor(int bytes) {
        return (bytes + Long.BYTES - 1) / Long.BYTES;
    }
}
