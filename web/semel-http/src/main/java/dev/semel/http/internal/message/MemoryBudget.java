package dev.semel.http.internal.message;

/** The memory that the buffered bodies of all requests may take together. Each body holds a share. Thread-safe. */
public final class MemoryBudget {
    /** What the gateway reserves for every protected request. It covers the headers and a small response. */
    public static final int BASE_BYTES = 32 * 1024;

    /** The gateway reserves nothing more for a response up to this size. */
    public static final int FREE_RESPONSE_BYTES = 8 * 1024;

    /** A filter does not count this much of each upload and each response. */
    public static final int FILTER_FREE_BYTES = 16 * 1024;

    private final long total;
    private final long responseCeiling;
    private final int smallBytes;
    private final int freeBytes;
    private long used;

    private MemoryBudget(long total, long responseCeiling, int smallBytes, int freeBytes) {
        this.total = total;
        this.responseCeiling = responseCeiling;
        this.smallBytes = smallBytes;
        this.freeBytes = freeBytes;
    }

    /** Returns a budget that counts every byte, and keeps its last eighth for bodies of up to 128 KiB. */
    public static MemoryBudget forGateway(long total) {
        return new MemoryBudget(total, total / 8 * 7, 128 * 1024, 0);
    }

    /** Returns a budget that does not count small bodies, so that large ones cannot cause their refusal. */
    public static MemoryBudget forFilter(long total) {
        return new MemoryBudget(total, total, 0, FILTER_FREE_BYTES);
    }

    /** Returns the smallest budget with which the gateway can accept an upload of this size. */
    public static long neededFor(long uploadBytes) {
        return 2 * (uploadBytes + BASE_BYTES);
    }

    /** Returns a share that stops at half the budget. The rest is for the responses of requests that have run. */
    public Share forUpload() {
        return new Share(total / 2, freeBytes);
    }

    public Share forResponse() {
        return new Share(responseCeiling, freeBytes);
    }

    /** Returns a share for something that can be made again. It stops first, at a quarter of the budget. */
    public Share forCache() {
        return new Share(total / 4, 0);
    }

    public synchronized long used() {
        return used;
    }

    /** The memory that one body holds. Unless it is small, it grows only while the total use is within its ceiling. */
    public final class Share {
        private final long ceiling;
        private final int uncounted;
        private long size;

        private Share(long ceiling, int uncounted) {
            this.ceiling = ceiling;
            this.uncounted = uncounted;
        }

        /** Returns the size that this share is sure to reach once the other shares of its kind are released. */
        public long maxSize() {
            return ceiling / 4 * 3;
        }

        /** Returns whether the share could grow to this size now. */
        public boolean couldGrowTo(long bytes) {
            synchronized (MemoryBudget.this) {
                long more = counted(bytes) - counted(size);
                return more <= 0 || used + more <= (bytes <= smallBytes ? total : ceiling);
            }
        }

        /** Grows to at least this size. If there is no room, it changes nothing and returns false. */
        public boolean growTo(long bytes) {
            return growTo(bytes, bytes);
        }

        /** Grows like {@link #growTo(long)}, but only if there is also room to grow to {@code later}. */
        public boolean growTo(long bytes, long later) {
            synchronized (MemoryBudget.this) {
                if (bytes > size && couldGrowTo(later) && couldGrowTo(bytes)) {
                    resize(bytes);
                }
                return bytes <= size;
            }
        }

        public void shrinkTo(long bytes) {
            synchronized (MemoryBudget.this) {
                resize(Math.min(size, bytes));
            }
        }

        public void release() {
            shrinkTo(0);
        }

        private void resize(long bytes) {
            used += counted(bytes) - counted(size);
            size = bytes;
        }

        private long counted(long bytes) {
            return Math.max(0, bytes - uncounted);
        }
    }
}
