package dev.semel.torture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.torture.node.Node;
import dev.semel.torture.node.Setup;
import dev.semel.torture.node.Timing;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** One node, through all its lives. */
final class NodeProcess implements FaultTarget, AutoCloseable {
    private static final int KILLED = 128 + 9;
    private static final Duration LONGEST_START = Duration.ofMinutes(2);

    private final int number;
    private final Function<Duration, Setup> setupWithSkew;
    private final BooleanSupplier isUp;
    private final Workspace workspace;
    private int lives;
    private Child process;

    NodeProcess(int number, Function<Duration, Setup> setupWithSkew, BooleanSupplier isUp, Workspace workspace) {
        this.number = number;
        this.setupWithSkew = setupWithSkew;
        this.isUp = isUp;
        this.workspace = workspace;
        this.process = launch(Duration.ZERO);
    }

    @Override
    public List<Fault> deck() {
        return switch (number) {
            case Plan.SLEEPER -> List.of(Fault.KILL, Fault.LONG_FREEZE);
            case Plan.SURVIVOR -> List.of(Fault.FREEZE);
            default -> List.of(Fault.KILL, Fault.KILL, Fault.FREEZE);
        };
    }

    @Override
    public Duration rest() {
        return Duration.ofSeconds(5);
    }

    @Override
    public boolean suffer(Fault fault, SplittableRandom random) throws IOException, InterruptedException {
        requireAlive();
        if (fault == Fault.KILL) {
            return killAndRestart(Duration.ofMillis(random.nextLong(-2_000, 2_000)));
        }
        // One ordinary freeze in three ends just short of lease plus settle.
        Duration ordinary = random.nextInt(3) == 0 ? Timing.SETTLE : Timing.LEASE;
        Duration past = fault == Fault.LONG_FREEZE ? Timing.LEASE.plus(Timing.SETTLE) : ordinary;
        process.pause();
        try {
            Thread.sleep(past.toMillis() + random.nextLong(200, 800));
            return isStopped();
        } finally {
            process.resume();
        }
    }

    void awaitReady() throws InterruptedException {
        boolean ready = Polling.until(LONGEST_START, () -> {
            requireAlive();
            return isUp.getAsBoolean();
        });
        if (!ready) {
            throw new IllegalStateException(this + " did not start within " + LONGEST_START.toSeconds() + " s");
        }
    }

    void requireAlive() {
        if (!process.isAlive()) {
            throw new IllegalStateException(this + " died by itself, with exit code " + process.awaitExit());
        }
    }

    long pid() {
        return process.pid();
    }

    @Override
    public void close() {
        process.kill();
        workspace.log(logName(), process.lines());
    }

    @Override
    public String toString() {
        return "node " + number;
    }

    private boolean killAndRestart(Duration skew) throws InterruptedException {
        close();
        if (process.awaitExit() != KILLED) {
            requireAlive();
        }
        Polling.until(LONGEST_START, () -> !isUp.getAsBoolean());
        process = launch(skew);
        awaitReady();
        return true;
    }

    /** A node lives for seconds, too short to repay the optimising compiler, so it keeps {@link ChildJvm}'s options. */
    private Child launch(Duration skew) {
        lives++;
        Path log = workspace.logFile(logName());
        return ChildJvm.of(Node.class)
                .options("-Xms128m", "-XX:+ExitOnOutOfMemoryError")
                .options("-Dorg.slf4j.simpleLogger.logFile=" + log, "-Djava.io.tmpdir=" + workspace.data())
                .start(setupWithSkew.apply(skew).arguments());
    }

    private String logName() {
        return "node-" + number + "-life-" + lives;
    }

    private boolean isStopped() throws IOException {
        Process ps = new ProcessBuilder("ps", "-o", "stat=", "-p", "" + pid()).start();
        return new String(ps.getInputStream().readAllBytes(), UTF_8).strip().startsWith("T");
    }
}
