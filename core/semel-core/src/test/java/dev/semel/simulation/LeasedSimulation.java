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

/**
 * One seed's run of plain or stepped calls, in three acts. In the storm, clients and people come at random while everything fails. In the lull,
 * nothing fails and nobody comes, and the nodes must put their records in order. Then each key is retried, and must
 * come to an ending.
 */
final class LeasedSimulation extends Simulation<Node> {
    final Bank bank;

    private final Map<String, RecordModel> models = new TreeMap<>();
    private final List<CallTrace> calls = new ArrayList<>();

    LeasedSimulation(long seed) {
        super(seed);
        bank = new Bank(
                loop,
                step -> plan.policy() == Plan.Policy.RERUN,
                step -> true,
                (key, step) -> model(key).tookEffect());
        keys().forEach(key -> models.put(key, new RecordModel(key, loop, plan, network, bank)));
    }

    @Override
    Node newNode(Machine machine) {
        return new Node(this, machine);
    }

    @Override
    boolean asksResolvers() {
        return plan.policy() == Plan.Policy.ASK;
    }

    RecordModel model(String key) {
        return models.get(key);
    }

    @Override
    void acts() {
        storm();
        lull();
        models.values().forEach(this::retryToTheEnd);
    }

    private void storm() {
        scatter(plan.calls(), this::callAndPerhapsCancel);
        scatter(plan.calls() / loop.oneOf(List.of(1, 4, 40)), () -> lookInto(anyModel()));
        scatter(plan.cancels(), () -> cancel(anyOrder()));
        scatter(plan.disasters(), this::disaster);
        loop.sleep(Plan.STORM);
    }

    private void lull() {
        stopFaults();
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
        for (int tries = 0; tries < 2 && (tries == 0 || !model.hasEnded()); tries++) {
            if (tries > 0 && model.state() == State.IN_DOUBT) {
                lookInto(model);
            }
            CallTrace call = call(order);
            loop.runUntil(call::isOver);
        }
        loop.require(model.hasEnded(), "Retries bring " + model.key + " to no ending");
    }

    private void callAndPerhapsCancel() {
        Order order = anyOrder();
        perhapsRace(() -> cancel(order));
        call(order);
    }

    private void cancel(Order order) {
        Node node = awakeNode();
        CallTrace call = newCall(node, order);
        loop.as(call, () -> {
            loop.log("cancels " + order);
            node.cancel(order)
                    .whenComplete((status, failure) -> loop.as(call, () -> {
                        call.answered = true;
                        answersOf(call).checkCancel(status, failure);
                    }));
        });
    }

    private CallTrace newCall(Node node, Order order) {
        CallTrace call = new CallTrace(node.machine, "call" + (calls.size() + 1), order, network.millis());
        calls.add(call);
        return call;
    }

    private AnswerModel answersOf(CallTrace call) {
        return new AnswerModel(loop, plan, call, model(call.order.key()).history, network.millis());
    }

    private CallTrace call(Order order) {
        Node node = awakeNode();
        CallTrace call = newCall(node, order);
        loop.as(call, () -> {
            loop.log("asks for " + order);
            node.call(call).whenComplete((outcome, failure) -> loop.as(call, () -> answer(call, outcome, failure)));
        });
        return call;
    }

    private void answer(CallTrace call, Outcome<String> outcome, Throwable failure) {
        call.answered = true;
        loop.require(failure == null, "A call fails with " + failure);
        answersOf(call).check(outcome);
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

    private RecordModel anyModel() {
        return loop.oneOf(List.copyOf(models.values()));
    }

    @Override
    void wrote(Actor writer, RecordId id, Optional<StoredRecord> after, Network.Arrival arrival) {
        model(PrintedId.keyOf(id)).wrote(writer, after.map(Snapshot::of).orElse(null), arrival);
    }
}
