package dev.semel.cli.shell;

import dev.semel.internal.Causes;
import dev.semel.internal.DaemonThreads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/**
 * Writes Semel's logs and every library's to standard error, one line each. It writes on its own thread, because
 * otherwise a pipe that nobody reads would block the event loops and the store's threads.
 */
public final class LogHandler extends Handler {
    private static final int MAX_CAUSES = 4;
    private static final int MAX_WAITING_LINES = 10_000;
    private static final int MAX_CLOSING_SECONDS = 5;

    /** The libraries that are turned off log failures that they also throw, and the store reports those itself. */
    private static final Map<String, Level> LEVELS = Map.of(
            "", Level.WARNING,
            "dev.semel", Level.INFO,
            "com.zaxxer.hikari", Level.OFF,
            "org.mariadb", Level.OFF,
            "org.postgresql", Level.OFF,
            "org.sqlite", Level.OFF);

    /** Keeps the loggers from being garbage-collected, which would lose their levels. */
    private final List<Logger> configured = new ArrayList<>();

    private final SimpleFormatter messages = new SimpleFormatter();
    private final AtomicLong dropped = new AtomicLong();
    private final ExecutorService writer = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_WAITING_LINES),
            DaemonThreads.named("semel-log"),
            (line, full) -> dropped.incrementAndGet());
    private final Terminal terminal;
    private final OutOfMemoryExit outOfMemory;

    private LogHandler(Terminal terminal, OutOfMemoryExit outOfMemory) {
        this.terminal = terminal;
        this.outOfMemory = outOfMemory;
    }

    /** Replaces this process's log handlers with one that writes to the terminal. */
    public static LogHandler sendTo(Terminal terminal, OutOfMemoryExit outOfMemory) {
        LogManager.getLogManager().reset();
        LogHandler logs = new LogHandler(terminal, outOfMemory);
        LEVELS.forEach((name, level) -> {
            Logger logger = Logger.getLogger(name);
            logger.setLevel(level);
            logs.configured.add(logger);
        });
        Logger root = Logger.getLogger("");
        root.addHandler(logs);
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            outOfMemory.check(failure);
            root.log(Level.SEVERE, "The thread " + thread.getName() + " died", failure);
        });
        return logs;
    }

    @Override
    public void publish(LogRecord record) {
        outOfMemory.check(record.getThrown());
        StringBuilder message = new StringBuilder(String.valueOf(messages.formatMessage(record)));
        Causes.chain(record.getThrown())
                .limit(MAX_CAUSES)
                .forEach(cause -> message.append(": ").append(cause));
        Instant time = record.getInstant();
        String level = label(record.getLevel());
        String logger = String.valueOf(record.getLoggerName());
        writer.execute(() -> {
            terminal.log(time, level, logger, message.toString());
            reportDropped();
        });
    }

    private void reportDropped() {
        long lines = dropped.getAndSet(0);
        if (lines > 0) {
            String message = "Left " + lines + " lines out of the log, because standard error was not being read";
            terminal.log(Instant.now(), "WARN", LogHandler.class.getName(), message);
        }
    }

    private static String label(Level level) {
        if (level.intValue() >= Level.SEVERE.intValue()) {
            return "ERROR";
        }
        return level.intValue() >= Level.WARNING.intValue() ? "WARN" : "INFO";
    }

    /** Does nothing, because each line is written as soon as possible. */
    @Override
    public void flush() {}

    /** Waits up to 5 seconds for the remaining lines to be written. Standard error stays open. */
    @Override
    public void close() {
        writer.shutdown();
        try {
            writer.awaitTermination(MAX_CLOSING_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
