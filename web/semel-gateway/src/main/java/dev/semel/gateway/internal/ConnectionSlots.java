package dev.semel.gateway.internal;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/**
 * The limit on a port's open connections. At the limit, a new connection replaces the one that has been idle
 * longest, so only connections that are busy with a request can keep a client out. Thread-safe.
 */
public final class ConnectionSlots {
    private final int limit;

    /** In the order in which they became idle. */
    private final Set<Slot> idle = new LinkedHashSet<>();

    private int taken;

    public ConnectionSlots(int limit) {
        this.limit = limit;
    }

    /**
     * Returns a slot for a new connection, which counts as idle until its first request. Empty if every slot is busy.
     *
     * @param evict closes the connection if it is replaced. It may be run on any thread.
     */
    public Optional<Slot> take(Runnable evict) {
        Slot slot = new Slot(evict);
        Slot evicted = null;
        synchronized (this) {
            if (taken == limit) {
                Iterator<Slot> oldest = idle.iterator();
                if (!oldest.hasNext()) {
                    return Optional.empty();
                }
                evicted = oldest.next();
                evicted.release();
            }
            taken++;
            idle.add(slot);
        }
        if (evicted != null) {
            evicted.evict.run();
        }
        return Optional.of(slot);
    }

    public synchronized int taken() {
        return taken;
    }

    /** One connection's slot. */
    public final class Slot {
        private final Runnable evict;

        /** More than one when a pipelined request begins just before the previous one ends. */
        private int requests;

        private boolean released;

        private Slot(Runnable evict) {
            this.evict = evict;
        }

        /** Returns false if the connection was replaced or closed. The request must then not be served. */
        public boolean requestBegan() {
            synchronized (ConnectionSlots.this) {
                requests++;
                idle.remove(this);
                return !released;
            }
        }

        /** Returns whether the connection is idle now. */
        public boolean requestEnded() {
            synchronized (ConnectionSlots.this) {
                return --requests == 0 && !released && idle.add(this);
            }
        }

        /** Frees the slot of a connection that has closed. */
        public void release() {
            synchronized (ConnectionSlots.this) {
                if (!released) {
                    released = true;
                    taken--;
                    idle.remove(this);
                }
            }
        }
    }
}
