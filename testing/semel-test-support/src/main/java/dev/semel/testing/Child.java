package dev.semel.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * A process that a test started, with its standard output and error read as one list of lines. It never outlives the
 * test's JVM, even if that is killed. A wait that fails shows the last lines of output.
 */
public final class Child implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final int LINES_SHOWN = 60;

    private final String name;
    private final Process process;
    private final List<String> lines = new ArrayList<>();
    private int nextLine;
    private boolean outputEnded;

    private Child(String name, Process process) {
        this.name = name;
        this.process = process;
    }

    /** Starts any program; {@link ChildJvm} starts Java. The name appears in failures. */
    public static Child start(String name, ProcessBuilder builder) {
        try {
            Child child = new Child(name, builder.redirectErrorStream(true).start());
            child.killWhenThisJvmEnds();
            Thread reader = new Thread(child::readOutput, "output of " + name);
            reader.setDaemon(true);
            reader.start();
            return child;
        } catch (IOException e) {
            throw new UncheckedIOException("Could not start " + name, e);
        }
    }

    /** The watchdog's input closes when this JVM ends in any way, which a shutdown hook would not see. */
    private void killWhenThisJvmEnds() throws IOException {
        Process watchdog =
                new ProcessBuilder("sh", "-c", "trap '' INT HUP TERM; read -r _; kill -KILL " + pid()).start();
        process.onExit().thenRun(() -> watchdog.toHandle().destroyForcibly());
    }

    private void readOutput() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                add(line);
            }
        } catch (IOException e) {
            add("(could not read further: " + e + ")");
        } finally {
            synchronized (this) {
                outputEnded = true;
                notifyAll();
            }
        }
    }

    private synchronized void add(String line) {
        lines.add(line);
        notifyAll();
    }

    /** Returns the next line that contains the text. Each wait goes on after the line that the last one found. */
    public String awaitLine(String text) {
        return awaitLine("a line with \"" + text + "\"", line -> line.contains(text));
    }

    /** Returns the next line that passes the test. */
    public synchronized String awaitLine(String description, Predicate<String> test) {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        while (true) {
            while (nextLine < lines.size()) {
                String line = lines.get(nextLine++);
                if (test.test(line)) {
                    return line;
                }
            }
            if (outputEnded) {
                throw failure("ended without printing " + description);
            }
            awaitOutput(deadline, "did not print " + description);
        }
    }

    /** All output so far; after the process has ended, all of it. */
    public synchronized List<String> lines() {
        return List.copyOf(lines);
    }

    /** Writes a line to standard input. */
    public void send(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw failure("no longer reads its input (" + e.getMessage() + ")");
        }
    }

    /** {@code kill -9} for the process and its descendants. Returns when the process is gone. */
    public void kill() {
        List<ProcessHandle> descendants = isAlive() ? process.descendants().toList() : List.of();
        // Process.destroyForcibly would close the pipe too, and lose the last lines.
        process.toHandle().destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        awaitExit();
    }

    /** Sends SIGTERM and returns at once; follow it with {@link #awaitExit()}. */
    public void terminate() {
        process.toHandle().destroy();
    }

    /** Freezes the process and its descendants with SIGSTOP, like a long garbage collection or a suspended VM. */
    public void pause() {
        signal("STOP");
        process.descendants().forEach(descendant -> signal("STOP", descendant.pid()));
    }

    /** Lets a paused process go on, with SIGCONT. */
    public void resume() {
        process.descendants().forEach(descendant -> signal("CONT", descendant.pid()));
        signal("CONT");
    }

    void signal(String signal) {
        if (!isAlive() || !signal(signal, pid())) {
            throw failure("had ended before SIG" + signal);
        }
    }

    private static boolean signal(String signal, long pid) {
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -" + signal + " " + pid).start();
            return kill.onExit().join().exitValue() == 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the process and its output to end, and returns the exit code. */
    public int awaitExit() {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        try {
            if (!process.waitFor(TIMEOUT.toNanos(), TimeUnit.NANOSECONDS)) {
                throw failure("did not exit within " + TIMEOUT.toSeconds() + " s");
            }
        } catch (InterruptedException e) {
            throw interrupted();
        }
        synchronized (this) {
            while (!outputEnded) {
                awaitOutput(deadline, "did not close its output");
            }
        }
        return process.exitValue();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public long pid() {
        return process.pid();
    }

    /** Kills the process if it is still running. */
    @Override
    public void close() {
        kill();
    }

    private synchronized void awaitOutput(long deadline, String failureMessage) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
            throw failure(failureMessage + " within " + TIMEOUT.toSeconds() + " s");
        }
        try {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    private AssertionError interrupted() {
        Thread.currentThread().interrupt();
        return failure("was being waited for when the test was interrupted");
    }

    private synchronized AssertionError failure(String what) {
        List<String> last = lines.subList(Math.max(0, lines.size() - LINES_SHOWN), lines.size());
        return new AssertionError(name + " " + what + ". Its last output:\n" + String.join("\n", last));
    }
}
