package dev.semel.torture.fault;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.torture.harness.Plan;
import dev.semel.torture.harness.Polling;
import dev.semel.torture.harness.Workspace;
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

/** One node, across all its restarts. */
public final class NodeProcess implements FaultTarget, AutoCloseable {
    private static final int KILLED = 128 + 9;
    private static final Duration START_TIMEOUT = Duration.ofMinutes(2);

    private final int number;
    private final Function<Duration, Setup> setupWithSkew;
    private final BooleanSupplier isUp;
    private final Workspace workspace;
    private int starts;
    private Child process;

    public NodeProcess(int number, Function<Duration, Setup> setupWithSkew, BooleanSupplier isUp, Workspace workspace) {
        this.number = number;
        this.setupWithSkew = setupWithSkew;
        this.isUp = isUp;
        this.workspace = workspace;
        this.process = launch(Duration.ZERO);
    }

    @Override
    public List<Fault> faults() {
        return switch (number) {
            case Plan.LONG_FROZEN_NODE ->
                List.of(
                        Fault.KILL,
                        setupWithSkew.apply(Duration.ZERO).scenario().hasLongFreezes()
                                ? Fault.LONG_FREEZE
                                : Fault.FREEZE);
            case Plan.NEVER_KILLED_NODE -> List.of(Fault.FREEZE);
            default -> List.of(Fault.KILL, Fault.KILL, Fault.FREEZE);
        };
    }

    @Override
    public Duration faultInterval() {
        return Duration.ofSeconds(5);
    }

    @Override
    public boolean inject(Fault fault, SplittableRandom random) throws IOException, InterruptedException {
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

    public void awaitReady() throws InterruptedException {
        boolean ready = Polling.until(START_TIMEOUT, () -> {
            requireAlive();
            return isUp.getAsBoolean();
        });
        if (!ready) {
            throw new IllegalStateException(this + " did not start within " + START_TIMEOUT.toSeconds() + " s");
        }
    }

    public void requireAlive() {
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
        Polling.until(START_TIMEOUT, () -> !isUp.getAsBoolean());
        process = launch(skew);
        awaitReady();
        return true;
    }

    /**
     * A node runs for seconds, too short to gain from the optimising compiler, so it keeps {@link ChildJvm}'s options.
     */
    private Child launch(Duration skew) {
        starts++;
        Path log = workspace.logFile(logName());
        return ChildJvm.of(Node.class)
                .options("-Xms128m", "-XX:+ExitOnOutOfMemoryError")
                .options("-Dorg.slf4j.simpleLogger.logFile=" + log, "-Djava.io.tmpdir=" + workspace.data())
                .start(setupWithSkew.apply(skew).arguments());
    }

    private String logName() {
        return "node-" + number + "-life-" + starts;
    }

    private boolean isStopped() throws IOException {
        Process ps = new ProcessBuilder("ps", "-o", "stat=", "-p", "" + pid()).start();
        return new String(ps.getInputStream().readAllBytes(), UTF_8).strip().startsWith("T");
    }
}
