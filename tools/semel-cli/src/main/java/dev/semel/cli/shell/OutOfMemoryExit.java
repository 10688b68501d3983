package dev.semel.cli.shell;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.semel.internal.DaemonThreads;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Ends a process that is out of memory, so that its supervisor starts another. Otherwise it would keep its ports and
 * answer nothing. The launchers also set {@code -XX:+ExitOnOutOfMemoryError}, but a jar cannot ask for that, and it
 * does not cover direct memory or threads.
 *
 * <p>Network libraries and futures catch the error, and may have no memory left to log it. So this class checks the
 * logged errors, and also has a thread that tries to allocate when the heap is nearly full.
 */
public final class OutOfMemoryExit {
    /** The same as the JVM's own. */
    private static final int EXIT_CODE = 3;

    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int BLOCK_BYTES = 64 * 1024;
    private static final int BLOCKS_NEEDED = 16;
    private static final int MAX_CAUSES = 16;

    private final OutputStream err = new FileOutputStream(FileDescriptor.err);
    private final byte[] message =
            "semel: Out of memory, so the process exits. Give it more, as with JAVA_OPTS=-Xmx1g or java -Xmx1g\n"
                    .getBytes(US_ASCII);

    /** Released before exiting, because halting may have to load a class. */
    @SuppressWarnings("UnusedVariable")
    private volatile byte @Nullable [] reserve = new byte[4 * BLOCK_BYTES];

    /** A field, so that the compiler cannot leave the allocation out. */
    @SuppressWarnings("UnusedVariable")
    private volatile byte @Nullable [][] testAllocation;

    private OutOfMemoryExit() {}

    /** Starts to watch this process's heap. */
    public static OutOfMemoryExit install() {
        OutOfMemoryExit exit = new OutOfMemoryExit();
        DaemonThreads.create("semel-memory", exit::watch).start();
        return exit;
    }

    /** Exits if this failure is, or was caused by, a lack of memory. Uses a plain loop, which needs no memory. */
    void check(@Nullable Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof OutOfMemoryError) {
                exit();
            }
        }
    }

    private void watch() {
        Runtime heap = Runtime.getRuntime();
        try {
            while (true) {
                LockSupport.parkNanos(CHECK_NANOS);
                if (heap.totalMemory() - heap.freeMemory() > heap.maxMemory() / 4 * 3) {
                    testAllocation = new byte[BLOCKS_NEEDED][BLOCK_BYTES];
                    testAllocation = null;
                }
            }
        } catch (OutOfMemoryError full) {
            exit();
        }
    }

    /** As abrupt as {@code kill -9}, which every record survives: a drain would need memory. */
    private synchronized void exit() {
        reserve = null;
        try {
            err.write(message);
        } catch (IOException unwritable) {
            // The exit code still says it.
        } finally {
            Runtime.getRuntime().halt(EXIT_CODE);
        }
    }
}
