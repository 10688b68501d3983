package dev.semel.testing;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Passes each write on after a delay, in order, without holding up the writer. */
final class DelayedOutput extends OutputStream {
    private final OutputStream target;
    private final Duration delay;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "delayed-output");
        thread.setDaemon(true);
        return thread;
    });

    DelayedOutput(OutputStream target, Duration delay) {
        this.target = target;
        this.delay = delay;
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        byte[] copy = Arrays.copyOfRange(bytes, offset, offset + length);
        later(() -> target.write(copy));
    }

    @Override
    public void close() {
        later(target::close);
        timer.shutdown();
    }

    /** A failure means that the other end has gone, which its reader notices. */
    private void later(Action action) {
        timer.schedule(
                () -> {
                    action.run();
                    return null;
                },
                delay.toNanos(),
                TimeUnit.NANOSECONDS);
    }

    private interface Action {
        void run() throws IOException;
    }
}
