package dev.semel.simulation;

import dev.semel.Listener;
import dev.semel.Resolution;
import dev.semel.Schedulers;
import dev.semel.Semel;
import java.time.Duration;

/** A real Semel on one machine. A subclass defines its operations. */
abstract class Application {
    static final Duration QUICK = Duration.ofMillis(10);
    private static final Duration SLOW = Plan.LEASE.multipliedBy(2);

    /** The work's failure before it has sent anything. */
    static final class Harmless extends Exception {
        Harmless() {
            super(null, null, false, false);
        }
    }

    final Machine machine;
    final EventLoop loop;
    final Semel semel;

    private final Simulation<?> world;

    Application(Simulation<?> world, Machine machine) {
        this.world = world;
        this.loop = world.loop;
        this.machine = machine;
        semel = Schedulers.builder(world.network, new SimulatedScheduler(loop))
                .lease(Plan.LEASE)
                .storeTimeout(world.plan.storeTimeout())
                .sweepInterval(Duration.ofMillis(900))
                .maxInFlight(world.plan.maxInFlight())
                .durableThreads(2)
                .listener(new Listener() {
                    @Override
                    public void conflict(String operation, String key) {
                        loop.reach("conflict");
                        loop.current().reportedConflict = true;
                    }
                })
                .build();
    }

    static Resolution<String> resolution(String word) {
        if (word.equals(RecordModel.NOTHING)) {
            return Resolution.notHappened();
        }
        return Bank.isDecline(word) ? Resolution.rejected(new Bank.Declined(word)) : Resolution.happened(word);
    }

    /** Sometimes freezes the machine in a moment, for longer than its lease. */
    final void perhapsStall() {
        if (goesWrong(world.plan.stallRate())) {
            loop.after(loop.upTo(QUICK), loop.world, this::stall);
        }
    }

    final Duration thinkingTime() {
        return thinkingTime(0.25);
    }

    final Duration thinkingTime(double slowRate) {
        return loop.upTo(goesWrong(slowRate) ? SLOW : QUICK);
    }

    final boolean goesWrong(double probability) {
        return !world.network.isCalm() && loop.chance(probability);
    }

    private void stall() {
        if (!world.network.isCalm()) {
            Duration length = Plan.LEASE.plus(loop.upTo(Plan.LEASE));
            loop.log("freeze at " + machine.name + ", " + length.toMillis() + " ms");
            machine.freezeUntil(loop.now() + length.toNanos());
        }
    }
}
