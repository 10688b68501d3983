package dev.semel.http.internal.message;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** A buffered body. It is kept in blocks, so that a large one is never copied to grow and needs no huge array. */
public final class Body implements ByteSource {
    public static final Body EMPTY = new Body(List.of());

    /** The size of the largest block. */
    public static final int BLOCK_BYTES = 64 * 1024;

    private final List<ByteBuffer> blocks;
    private final long size;

    private Body(List<ByteBuffer> blocks) {
        this.blocks = blocks;
        long bytes = 0;
        for (ByteBuffer block : blocks) {
            bytes += block.remaining();
        }
        this.size = bytes;
    }

    /** Returns a view of the bytes, which must not change afterwards. */
    public static Body of(byte[] bytes) {
        return of(ByteBuffer.wrap(bytes));
    }

    /** Returns a view of the remaining bytes, which must not change afterwards. */
    public static Body of(ByteBuffer bytes) {
        List<ByteBuffer> blocks = new ArrayList<>();
        for (int at = bytes.position(); at < bytes.limit(); at += BLOCK_BYTES) {
            blocks.add(bytes.slice(at, Math.min(BLOCK_BYTES, bytes.limit() - at)));
        }
        return new Body(blocks);
    }

    @Override
    public long size() {
        return size;
    }

    /** Returns a fresh read-only view of each block. None is empty. */
    public List<ByteBuffer> blocks() {
        List<ByteBuffer> views = new ArrayList<>(blocks);
        views.replaceAll(ByteBuffer::asReadOnlyBuffer);
        return views;
    }

    @Override
    public InputStream open() {
        return new BlockStream(blocks().iterator());
    }

    /** Returns a copy of the bytes. */
    public byte[] toArray() {
        ByteBuffer all = ByteBuffer.allocate(Math.toIntExact(size));
        blocks().forEach(all::put);
        return all.array();
    }

    /** Collects a body. It wastes at most one block, however small the pieces are. */
    public static final class Builder {
        private final List<ByteBuffer> blocks = new ArrayList<>();
        private ByteBuffer last = ByteBuffer.allocate(0);
        private long size;

        /** Adds a copy of the bytes. */
        public void append(byte[] bytes) {
            append(bytes, 0, bytes.length);
        }

        public void append(byte[] bytes, int offset, int count) {
            int at = offset;
            int end = offset + count;
            while (at < end) {
                if (!last.hasRemaining()) {
                    last = ByteBuffer.allocate((int) Math.min(BLOCK_BYTES, Math.max(size, end - at)));
                    blocks.add(last);
                }
                int length = Math.min(last.remaining(), end - at);
                last.put(bytes, at, length);
                at += length;
                size += length;
            }
        }

        public long size() {
            return size;
        }

        public Body build() {
            List<ByteBuffer> filled = new ArrayList<>(blocks);
            filled.replaceAll(block -> block.slice(0, block.position()));
            return new Body(filled);
        }
    }

    private static final class BlockStream extends InputStream {
        private final Iterator<ByteBuffer> rest;
        private ByteBuffer block = ByteBuffer.allocate(0);

        BlockStream(Iterator<ByteBuffer> blocks) {
            this.rest = blocks;
        }

        @Override
        public int read() {
            return hasMore() ? block.get() & 0xff : -1;
        }

        @Override
        public int read(byte[] into, int offset, int length) {
            if (length > 0 && !hasMore()) {
                return -1;
            }
            int count = Math.min(length, block.remaining());
            block.get(into, offset, count);
            return count;
        }

        /** Returns 0 only at the end. Otherwise the JDK would drop the later members of a gzip body. */
        @Override
        public int available() {
            return hasMore() ? block.remaining() : 0;
        }

        private boolean hasMore() {
            if (!block.hasRemaining() && rest.hasNext()) {
                block = rest.next();
            }
            return block.hasRemaining();
        }
    }
}
