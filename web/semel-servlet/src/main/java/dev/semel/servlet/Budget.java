package dev.semel.servlet;

/**
 * The memory that buffered bodies may take, all requests together. Uploads stop at half of it, which leaves room for the
 * responses of requests that have already run. Thread-safe.
 */
final class Budget {
    /** What a request may hold each way without asking, so that large bodies never crowd out ordinary ones. */
    static final int FREE_BYTES = 16 * 1024;

    private final long total;
    private long used;

    Budget(long total) {
        this.total = total;
    }

    Share share() {
        return new Share();
    }

    /** What one request holds. Each method that says false has changed nothing. */
    final class Share {
        private long upload;
        private long response;

        boolean growForUpload(long size) {
            synchronized (Budget.this) {
                long more = take(size - FREE_BYTES - upload, total / 2);
                upload += Math.max(more, 0);
                return more >= 0;
            }
        }

        boolean growForResponse(long size) {
            synchronized (Budget.this) {
                long more = take(size - FREE_BYTES - response, total);
                response += Math.max(more, 0);
                return more >= 0;
            }
        }

        /** A page can be rendered again, so it has no free bytes and gives way first: at a quarter of the budget. */
        boolean holdPage(long size) {
            synchronized (Budget.this) {
                long more = take(size, total / 4);
                response += Math.max(more, 0);
                return more >= 0;
            }
        }

        void release() {
            synchronized (Budget.this) {
                used -= upload + response;
                upload = 0;
                response = 0;
            }
        }

        /** How much was taken, or -1 if there is no room. */
        private long take(long bytes, long ceiling) {
            if (bytes <= 0) {
                return 0;
            }
            if (used + bytes > ceiling) {
                return -1;
            }
            used += bytes;
            return bytes;
        }
    }
}
