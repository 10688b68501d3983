package dev.semel.gateway.internal.transport;

import io.vertx.core.internal.ContextInternal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One event loop's timers. A request sets several and cancels them within milliseconds. So a timer first waits in a
 * list, and enters the loop's sorted queue only if it is still wanted a little later. It fires on time either way.
 */
final class Timers {
    private static final long LIST_MILLIS = 20;

    /** A shorter timer could be overdue by the time the list is read. */
    private static final long MIN_LISTED_MILLIS = 5 * LIST_MILLIS;

    private final ContextInternal context;
    private final List<Timer> listed = new ArrayList<>();

    Timers(ContextInternal context) {
        this.context = context;
    }

    /** Returns the action that cancels the timer. */
    Runnable after(Duration delay, Runnable task) {
        Timer timer = new Timer(Math.max(1, delay.toMillis()), task);
        if (timer.delayMillis < MIN_LISTED_MILLIS) {
            timer.schedule();
            return timer;
        }
        if (listed.isEmpty()) {
            context.nettyEventLoop().schedule(this::scheduleListed, LIST_MILLIS, TimeUnit.MILLISECONDS);
        }
        listed.add(timer);
        return timer;
    }

    private void scheduleListed() {
        listed.forEach(Timer::schedule);
        listed.clear();
    }

    /** Running it cancels it. */
    private final class Timer implements Runnable {
        private final long setAtNanos = System.nanoTime();
        private final long delayMillis;
        private @Nullable Runnable task;
        private @Nullable ScheduledFuture<?> scheduled;

        Timer(long delayMillis, Runnable task) {
            this.delayMillis = delayMillis;
            this.task = task;
        }

        void schedule() {
            Runnable wanted = task;
            if (wanted != null) {
                long left = delayMillis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - setAtNanos);
                scheduled =
                        context.nettyEventLoop().schedule(() -> context.dispatch(wanted), left, TimeUnit.MILLISECONDS);
            }
        }

        @Override
        public void run() {
            task = null;
            if (scheduled != null) {
                scheduled.cancel(false);
            }
        }
    }
}
