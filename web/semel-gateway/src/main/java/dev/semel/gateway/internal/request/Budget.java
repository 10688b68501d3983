package dev.semel.gateway.internal.request;

/**
 * The memory that buffered bodies and resolvers' answers may take, all requests together. Thread-safe.
 *
 * <p>Large bodies cannot take all of it. Uploads stop at half, which leaves room for the responses of requests that have
 * already run, and large responses stop at seven eighths, which leaves room for ordinary requests.
 */
public final class Budget {
    /** What every protected request takes on admission. It covers the headers and a small response. */
    public static final int BASE_BYTES = 32 * 1024;

    /** A response up to this size needs no share of its own. */
    static final int FREE_RESPONSE_BYTES = 8 * 1024;

    private static final int SMALL_BYTES = 128 * 1024;

    private final long total;
    private long used;

    public Budget(long total) {
        this.total = total;
    }

    /** The smallest budget under which an upload of this size can run. */
    public static long neededFor(long uploadBytes) {
        return 2 * (uploadBytes + BASE_BYTES);
    }

    Share forUpload() {
        return new Share(total / 2);
    }

    Share forResponse() {
        return new Share(total / 8 * 7);
    }

    public synchronized long used() {
        return used;
    }

    /** What one body holds. */
    final class Share {
        private final long ceilingWhenLarge;
        private long held;

        private Share(long ceilingWhenLarge) {
            this.ceilingWhenLarge = ceilingWhenLarge;
        }

        /** The most that one share can count on getting, once the others like it are gone. */
        long largest() {
            return ceilingWhenLarge / 4 * 3;
        }

        /** Whether the share could grow to this size now. */
        boolean couldGrowTo(long bytes) {
            synchronized (Budget.this) {
                return bytes <= held || used - held + bytes <= (bytes <= SMALL_BYTES ? total : ceilingWhenLarge);
            }
        }

        /** Holds at least this much, or changes nothing and says false. */
        boolean growTo(long bytes) {
            synchronized (Budget.this) {
                if (!couldGrowTo(bytes)) {
                    return false;
                }
                set(Math.max(held, bytes));
                return true;
            }
        }

        /** As {@link #growTo}, but only while there is room for the share to grow on to {@code later}. */
        boolean growTo(long bytes, long later) {
            synchronized (Budget.this) {
                return bytes <= held || (couldGrowTo(later) && growTo(bytes));
            }
        }

        void shrinkTo(long bytes) {
            synchronized (Budget.this) {
                set(Math.min(held, bytes));
            }
        }

        void release() {
            shrinkTo(0);
        }

        private void set(long bytes) {
            used += bytes - held;
            held = bytes;
        }
    }
}
