package dev.semel.simulation;

import dev.semel.NotInDoubtException;
import dev.semel.Outcome;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import dev.semel.TooEarlyException;
import dev.semel.internal.record.PrintedId;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/**
 * One seed's run, in three acts. In the storm, clients and people come at random while everything fails. In the lull,
 * nothing fails and nobody comes, and the nodes must put their records in order. Then each key is retried, and must
 * come to an ending.
 */
final class Simulation {
    /** Time for a resolver that hangs, and for the sweep's back-off after it. */
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    /** In real time, of which a run needs some milliseconds. */
    private static final Duration LONGEST_RUN = Duration.ofMinutes(2);

    final long seed;
    final EventLoop loop;
    final Plan plan;
    final Network network;
    final Bank bank;

    private final Map<String, RecordModel> models = new TreeMap<>();
    private final List<Node> nodes = new ArrayList<>();
    private final List<CallTrace> calls = new ArrayList<>();
    private int machines;

    private Simulation(long seed) {
        this.seed = seed;
        loop = new EventLoop(seed);
        plan = Plan.draw(loop);
        network = new Network(loop, plan, this::wrote);
        bank = new Bank(loop, plan);
        for (int i = 1; i <= plan.keys(); i++) {
            models.put("k" + i, new RecordModel("k" + i, loop, plan, network, bank));
        }
    }

    /** Runs a seed to its end, or to the first rule that it breaks. */
    static Simulation of(long seed) throws InterruptedException {
        Simulation run = new Simulation(seed);
        try {
            run.loop.play(run::acts).get(LONGEST_RUN.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new AssertionError(
                    "The run loops, or blocks without telling the scheduler\nRun it again with -Dsemel.seed=" + seed,
                    e);
        }
        return run;
    }

    RecordModel model(String key) {
        return models.get(key);
    }

    /** The plan and all that happened, for a person to read. */
    String story() {
        return plan + "\n" + String.join("\n", loop.trace);
    }

    private void acts() {
        storm();
        lull();
        models.values().forEach(this::retryToTheEnd);
    }

    private void storm() {
        while (nodes.size() < plan.nodes()) {
            nodes.add(startNode());
        }
        scatter(plan.calls(), () -> call(anyOrder()));
        scatter(plan.calls() / loop.oneOf(List.of(1, 4, 40)), () -> lookInto(anyModel()));
        scatter(plan.disasters(), this::disaster);
        loop.sleep(Plan.STORM);
    }

    private void lull() {
        loop.log("the faults stop");
        network.calmDown();
        nodes.forEach(node -> node.machine.frozenUntil = Math.min(node.machine.frozenUntil, loop.now()));
        await(() -> calls.stream().allMatch(CallTrace::isOver), "A call never gets an answer");
        loop.sleep(Network.LONGEST_LIFE.plus(Plan.LEASE));
        models.values().forEach(RecordModel::checkAtRest);
        for (CallTrace call : calls) {
            loop.require(
                    call.ending == null || call.committed || call.lostItsRecord() || call.machine.crashed,
                    "[3] The ending of " + call + " is neither stored nor reported as a conflict");
        }
        if (plan.policy() == Plan.Policy.ASK) {
            await(
                    () -> models.values().stream().noneMatch(model -> model.state() == State.IN_DOUBT),
                    "The sweep leaves a record in doubt");
            // Until they are answered, the sweep's last writes count against a node's limit on calls in flight.
            loop.sleep(Plan.LEASE);
        }
    }

    /** One retry must do, once a person has settled what only a person can. */
    private void retryToTheEnd(RecordModel model) {
        Order order = model.order() == null ? Order.usual(model.key) : model.order();
        for (int tries = 0; tries < 2 && (tries == 0 || model.state() != State.COMPLETED); tries++) {
            if (tries > 0 && model.state() == State.IN_DOUBT) {
                lookInto(model);
            }
            CallTrace call = call(order);
            loop.runUntil(call::isOver);
        }
        loop.require(model.state() == State.COMPLETED, "Retries bring " + model.key + " to no ending");
    }

    private CallTrace call(Order order) {
        Node node = awakeNode();
        CallTrace call = new CallTrace(node.machine, "call" + (calls.size() + 1), order, network.millis());
        calls.add(call);
        loop.as(call, () -> {
            loop.log("asks for " + order);
            node.call(call).whenComplete((outcome, failure) -> loop.as(call, () -> answer(call, outcome, failure)));
        });
        return call;
    }

    private void answer(CallTrace call, Outcome<String> outcome, Throwable failure) {
        call.answered = true;
        loop.require(failure == null, "A call fails with " + failure);
        new AnswerModel(loop, plan, call, model(call.order.key()).history, network.millis()).check(outcome);
    }

    /** A person looks at a record and at the bank, says only what is true, and may take a while to say it. */
    private void lookInto(RecordModel model) {
        Snapshot record = model.record();
        wordOn(model).ifPresent(word -> {
            Node node = awakeNode();
            Actor person = new Actor(node.machine, "person");
            model.told(person, record.attempt(), word);
            Runnable settle = () -> {
                loop.log("says of " + model.key + ": " + word);
                try {
                    node.settle(record, word);
                } catch (NotInDoubtException
                        | TooEarlyException
                        | IllegalStateException
                        | StoreUnavailableException refused) {
                    loop.reach("person refused");
                    loop.log("hears " + refused.getClass().getSimpleName());
                }
            };
            if (network.isCalm()) {
                loop.as(person, settle);
            } else {
                loop.start(loop.upTo(Duration.ofMillis(loop.oneOf(List.of(5, 2_000)))), person, settle);
            }
        });
    }

    private Optional<String> wordOn(RecordModel model) {
        if (model.state() == State.IN_DOUBT) {
            boolean cannotHappen = model.ownersAreOver() && bank.isIdle();
            return bank.lookUp(model.record().downstreamKey(model.record().step()))
                    .or(() -> Optional.of(RecordModel.NOTHING).filter(word -> cannotHappen));
        }
        return Optional.of(RecordModel.GIVE_UP).filter(word -> model.state() == State.INTERRUPTED && loop.chance(0.3));
    }

    private void disaster() {
        int victim = loop.random.nextInt(nodes.size());
        Machine machine = nodes.get(victim).machine;
        Duration length = loop.upTo(Plan.LEASE.multipliedBy(3));
        long until = loop.now() + length.toNanos();
        String disaster = loop.oneOf(List.of("crash", "freeze", "freeze", "partition", "clock jump"));
        loop.reach("fault " + disaster);
        loop.log(disaster + " at " + machine.name + ", " + length.toMillis() + " ms");
        switch (disaster) {
            case "crash" -> {
                machine.crashed = true;
                nodes.set(victim, startNode());
            }
            case "freeze" -> machine.freezeUntil(until);
            case "partition" -> machine.cutOffUntil = until;
            // A jump shortens the settle delay too, and no resolver can be right without that.
            default -> network.jumpClock(plan.policy() == Plan.Policy.ASK ? Duration.ZERO : length);
        }
    }

    private Node startNode() {
        // Some clocks wrap round during the run.
        long offset = loop.chance(0.2) ? Long.MAX_VALUE - Plan.STORM.toNanos() / 2 : loop.random.nextLong();
        Machine machine = new Machine("node" + ++machines, offset);
        List<Node> started = new ArrayList<>();
        loop.as(new Actor(machine, "sweep"), () -> started.add(new Node(this, machine)));
        return started.get(0);
    }

    /** A node that is not frozen, started if need be. */
    private Node awakeNode() {
        List<Node> awake = nodes.stream()
                .filter(node -> node.machine.frozenUntil <= loop.now())
                .toList();
        if (awake.isEmpty()) {
            nodes.add(startNode());
            return nodes.get(nodes.size() - 1);
        }
        return loop.oneOf(awake);
    }

    private RecordModel anyModel() {
        return loop.oneOf(List.copyOf(models.values()));
    }

    private Order anyOrder() {
        String key = anyModel().key;
        return loop.chance(0.85)
                ? Order.usual(key)
                : loop.oneOf(List.of(new Order(key, "coffee", "alice"), new Order(key, "tea", "bob")));
    }

    /** Spreads events over the storm, many of them in bursts. */
    private void scatter(int count, Runnable event) {
        Duration at = Duration.ZERO;
        for (int i = 0; i < count; i++) {
            at = loop.chance(0.3) ? at : loop.upTo(Plan.STORM.minusMillis(1));
            loop.start(at, loop.world, event);
        }
    }

    private void await(BooleanSupplier condition, String otherwise) {
        long deadline = loop.now() + PATIENCE.toNanos();
        loop.runUntil(() -> condition.getAsBoolean() || loop.now() > deadline);
        loop.require(condition.getAsBoolean(), otherwise);
    }

    private void wrote(Actor writer, RecordId id, Optional<StoredRecord> after, Network.Arrival arrival) {
        model(PrintedId.keyOf(id)).wrote(writer, after.map(Snapshot::of).orElse(null), arrival);
    }
}
