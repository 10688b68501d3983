package dev.semel.redis.internal.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.store.RecordId;
import io.lettuce.core.cluster.SlotHash;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.CRC32;

/**
 * Names the keys. Each belongs to a shard and starts with the prefix and that shard's hash tag, so a record shares a
 * cluster slot with its index, and later braces do not affect the slot. A change here makes stored data unreachable.
 */
public final class KeyLayout {
    /** Enough to spread over a large cluster, and few enough for a listing to visit them all. */
    public static final int CLUSTER_SHARDS = 64;

    /** The kinds of key that end in an id or a name. */
    public enum Kind {
        RECORD("r:"),
        LEASE("l:"),
        COUNTER("c:");

        private final String infix;

        Kind(String infix) {
            this.infix = infix;
        }

        public boolean allows(byte[] name) {
            return this != RECORD || (name.length > RecordId.DIGEST_BYTES && name.length <= RecordId.MAX_BYTES);
        }
    }

    private final String prefix;
    private final String[] stems;
    private final byte[][] recordStems;
    private final byte[][] indexes;

    public KeyLayout(String prefix, int shards) {
        this.prefix = prefix;
        stems = new String[shards];
        // A shard's tag is the lowest number that hashes into its part of the slots, so shards spread as slots do.
        for (int tag = 0, missing = shards; missing > 0; tag++) {
            int shard = SlotHash.getSlot(Integer.toString(tag)) * shards / SlotHash.SLOT_COUNT;
            if (stems[shard] == null) {
                stems[shard] = prefix + "{" + tag + "}:";
                missing--;
            }
        }
        // The records script finds the id by the index key's length, so the two differ by exactly one byte.
        recordStems = Arrays.stream(stems)
                .map(stem -> ascii(stem + Kind.RECORD.infix))
                .toArray(byte[][]::new);
        indexes = Arrays.stream(stems).map(stem -> ascii(stem + "u")).toArray(byte[][]::new);
    }

    public String prefix() {
        return prefix;
    }

    public int shards() {
        return stems.length;
    }

    public int slotOf(int shard) {
        return SlotHash.getSlot(stems[shard]);
    }

    public int shardOf(byte[] idOrName) {
        if (stems.length == 1) {
            return 0;
        }
        CRC32 crc = new CRC32();
        crc.update(idOrName);
        return (int) (crc.getValue() % stems.length);
    }

    public int shardOf(String name) {
        return shardOf(name.getBytes(UTF_8));
    }

    public byte[] record(int shard, byte[] id) {
        byte[] stem = recordStems[shard];
        byte[] key = Arrays.copyOf(stem, stem.length + id.length);
        System.arraycopy(id, 0, key, stem.length, id.length);
        return key;
    }

    public byte[] index(int shard) {
        return indexes[shard];
    }

    /** Returns a key that nobody else uses, for a value on its way into a record. */
    public byte[] newUpload(int shard) {
        return ascii(stems[shard] + "w:" + UUID.randomUUID());
    }

    public byte[] lease(String name) {
        return (stems[shardOf(name)] + Kind.LEASE.infix + name).getBytes(UTF_8);
    }

    public byte[] counter(String name) {
        return (stems[shardOf(name)] + Kind.COUNTER.infix + name).getBytes(UTF_8);
    }

    /** Returns the key that says which layout the data has. Its name is the same in every layout. */
    public String marker() {
        return prefix + "{0}:layout";
    }

    public int markerShard() {
        return SlotHash.getSlot(marker()) * shards() / SlotHash.SLOT_COUNT;
    }

    public String markerValue() {
        return "format=1 shards=" + shards();
    }

    /** Returns the keys of the shard's history: its entries, and their index. */
    public List<byte[]> history(int shard) {
        return List.of(ascii(stems[shard] + "h"), ascii(stems[shard] + "i"));
    }

    /** Returns a pattern that matches every key of this kind, and some others. */
    public String pattern(Kind kind) {
        return prefix + "{*}:" + kind.infix + "*";
    }

    /** Returns the id or name in a key that matched the kind's {@link #pattern}, if the key is of that kind. */
    public Optional<byte[]> nameIn(byte[] key, Kind kind) {
        int start = new String(key, US_ASCII).indexOf('}') + "}:".length() + kind.infix.length();
        byte[] name = Arrays.copyOfRange(key, start, key.length);
        boolean matches = Arrays.equals(Arrays.copyOf(key, start), ascii(stems[shardOf(name)] + kind.infix));
        return matches && kind.allows(name) ? Optional.of(name) : Optional.empty();
    }

    private static byte[] ascii(String text) {
        return text.getBytes(US_ASCII);
    }
}
