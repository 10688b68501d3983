package dev.semel.simulation;

import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** One seed's run: its nodes, its store, and the disasters that befall them. A subclass has the clients and the rules. */
abstract class Simulation<N extends Application> {
    /** Time for a resolver that hangs, and for the sweep's back-off after it. */
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    /** In real time, of which a run needs some milliseconds. */
    private static final Duration LONGEST_RUN = Duration.ofMinutes(2);

    final long seed;
    final EventLoop loop;
    final Plan plan;
    final Network network;
    final List<N> nodes = new ArrayList<>();

    private int machines;

    Simulation(long seed) {
        this.seed = seed;
        loop = new EventLoop(seed);
        plan = Plan.draw(loop);
        network = new Network(loop, plan, this::wrote);
    }

    abstract N newNode(Machine machine);

    /** The script of the run, which begins once the nodes have started. */
    abstract void acts();

    /** Checks a write that the store has taken. */
    abstract void wrote(Actor writer, RecordId id, Optional<StoredRecord> after, Network.Arrival arrival);

    abstract boolean asksResolvers();

    /** Runs the seed to its end, or to the first rule that it breaks. */
    final Simulation<N> play() throws InterruptedException {
        Runnable script = () -> {
            while (nodes.size() < plan.nodes()) {
                nodes.add(startNode());
            }
            acts();
        };
        try {
            loop.play(script).get(LONGEST_RUN.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new AssertionError(
                    "The run loops, or blocks without telling the scheduler\nRun it again with -Dsemel.seed=" + seed,
                    e);
        }
        return this;
    }

    /** The plan and all that happened, for a person to read. */
    final String story() {
        return plan + "\n" + String.join("\n", loop.trace);
    }

    final List<String> keys() {
        return IntStream.rangeClosed(1, plan.keys()).mapToObj(i -> "k" + i).toList();
    }

    final Order anyOrder() {
        String key = loop.oneOf(keys());
        return loop.chance(0.85)
                ? Order.usual(key)
                : loop.oneOf(List.of(new Order(key, "coffee", "alice"), new Order(key, "tea", "bob")));
    }

    /** In a run with cancels, sometimes starts one so soon that it races the request which is about to be sent. */
    final void perhapsRace(Runnable cancel) {
        if (plan.cancels() > 0 && loop.chance(0.2)) {
            loop.start(loop.upTo(Duration.ofMillis(loop.oneOf(List.of(1, 300)))), loop.world, cancel);
        }
    }

    final void disaster() {
        int victim = loop.random.nextInt(nodes.size());
        Machine machine = nodes.get(victim).machine;
        Duration length = loop.upTo(Plan.LEASE.multipliedBy(3));
        long until = loop.now() + length.toNanos();
        String disaster = loop.oneOf(List.of("crash", "freeze", "freeze", "partition", "clock jump"));
        loop.reach("fault " + disaster);
        loop.log(disaster + " at " + machine.name + ", " + length.toMillis() + " ms");
        switch (disaster) {
            case "crash" -> crash(nodes.get(victim));
            case "freeze" -> machine.freezeUntil(until);
            case "partition" -> machine.cutOffUntil = until;
            // A jump shortens the settle delay too, and no resolver can be right without that.
            default -> network.jumpClock(asksResolvers() ? Duration.ZERO : length);
        }
    }

    /** Kills a node, and starts another unless it has been replaced already. */
    final void crash(N node) {
        node.machine.crashed = true;
        if (nodes.contains(node)) {
            nodes.set(nodes.indexOf(node), startNode());
        }
    }

    final void stopFaults() {
        loop.log("the faults stop");
        network.calmDown();
        nodes.forEach(node -> node.machine.frozenUntil = Math.min(node.machine.frozenUntil, loop.now()));
    }

    final N startNode() {
        // Some clocks wrap round during the run.
        long offset = loop.chance(0.2) ? Long.MAX_VALUE - Plan.STORM.toNanos() / 2 : loop.random.nextLong();
        Machine machine = new Machine("node" + ++machines, offset);
        List<N> started = new ArrayList<>();
        loop.as(new Actor(machine, "sweep"), () -> started.add(newNode(machine)));
        return started.get(0);
    }

    /** A node that is not frozen, started if need be. */
    final N awakeNode() {
        List<N> awake = nodes.stream()
                .filter(node -> node.machine.frozenUntil <= loop.now())
                .toList();
        if (awake.isEmpty()) {
            nodes.add(startNode());
            return nodes.get(nodes.size() - 1);
        }
        return loop.oneOf(awake);
    }

    /** Spreads events over the storm, many of them in bursts. */
    final void scatter(int count, Runnable event) {
        Duration at = Duration.ZERO;
        for (int i = 0; i < count; i++) {
            at = loop.chance(0.3) ? at : loop.upTo(Plan.STORM.minusMillis(1));
            loop.start(at, loop.world, event);
        }
    }

    final void await(BooleanSupplier condition, String otherwise) {
        long deadline = loop.now() + PATIENCE.toNanos();
        loop.runUntil(() -> condition.getAsBoolean() || loop.now() > deadline);
        loop.require(condition.getAsBoolean(), otherwise);
    }
}
