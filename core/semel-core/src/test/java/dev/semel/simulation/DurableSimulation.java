package dev.semel.simulation;

import dev.semel.Call;
import dev.semel.NotInDoubtException;
import dev.semel.RecordInfo;
import dev.semel.Records;
import dev.semel.RefusedException;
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
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * One seed's run of durable work, in three acts. In the storm, clients, operators and callbacks come at random, while
 * everything fails and nodes are replaced. In the lull no client returns, and the nodes must bring each key to its end,
 * or to rest for a stated reason. Then an operator deals with those reasons, and every key must end.
 */
final class DurableSimulation extends Simulation<DurableNode> {
    /** An operator may have to resolve or resume once for each step and undo. */
    private static final int MAX_REPAIRS = 8;

    static final class Operator extends Actor {
        Operator(Machine machine) {
            super(machine, "operator");
        }
    }

    static final class Webhook extends Actor {
        Webhook(Machine machine) {
            super(machine, "webhook");
        }
    }

    final Checkout checkout;
    final Bank bank;

    private final Map<String, DurableModel> models = new TreeMap<>();
    private final List<CallTrace> calls = new ArrayList<>();
    private boolean deployed;

    DurableSimulation(long seed) {
        super(seed);
        checkout = Checkout.draw(loop, plan);
        bank = new Bank(
                loop,
                step -> checkout.policies().get(step) == Plan.Policy.RERUN,
                step -> !Checkout.isUndo(step),
                this::tookEffect);
        keys().forEach(key -> models.put(key, new DurableModel(key, this)));
    }

    DurableModel model(String key) {
        return models.get(key);
    }

    @Override
    DurableNode newNode(Machine machine) {
        return new DurableNode(this, machine, deployed);
    }

    @Override
    boolean asksResolvers() {
        return checkout.policies().containsValue(Plan.Policy.ASK);
    }

    @Override
    void wrote(Actor writer, RecordId id, Optional<StoredRecord> after, Network.Arrival arrival) {
        model(PrintedId.keyOf(id)).wrote(writer, after.map(Snapshot::of).orElse(null), arrival);
    }

    @Override
    void acts() {
        loop.log(checkout.toString());
        storm();
        lull();
        models.values().forEach(this::repairToTheEnd);
    }

    /** Sends an operator or a callback so soon that it meets the attempt that is running. */
    void meddleSoon(DurableModel model) {
        loop.start(loop.upTo(Duration.ofMillis(loop.oneOf(List.of(10, 40, 1_500)))), loop.world, () -> meddle(model));
    }

    /** Sends an operator to ask for an undo, in a run that has such operators. */
    void undoNow(DurableModel model) {
        if (checkout.operatorsUndo()) {
            operate(model, "undoes", (records, id) -> {
                records.undo(id, "a person");
                model.require(model.wasUndoing(), "A request to undo is confirmed and not stored");
            });
        }
    }

    private void storm() {
        scatter(plan.keys() + plan.calls() / 8, () -> {
            Order order = anyOrder();
            perhapsRace(() -> cancel(order));
            request(awakeNode(), order);
        });
        scatter(plan.cancels() / 2, () -> cancel(anyOrder()));
        scatter(plan.calls() / loop.oneOf(List.of(1, 4, 40)), () -> meddle(model(loop.oneOf(keys()))));
        scatter(plan.disasters(), this::disaster);
        scatter(checkout.closes(), this::replaceAnyNode);
        scatter(checkout.closes(), () -> {
            DurableNode node = awakeNode();
            loop.reach("fault pause");
            loop.as(new Actor(node.machine, "main"), node::pauseForAWhile);
        });
        if (checkout.deploys()) {
            scatter(3, () -> {
                deployed = true;
                replaceAnyNode();
            });
        }
        loop.sleep(Plan.STORM);
    }

    private void lull() {
        stopFaults();
        for (int i = 0; i < nodes.size(); i++) {
            if (nodes.get(i).deployed != deployed) {
                replace(i);
            }
        }
        await(() -> calls.stream().allMatch(CallTrace::isOver), "A call never gets an answer");
        loop.sleep(Network.LONGEST_LIFE.plus(Plan.LEASE));
        models.values().forEach(this::awaitRest);
    }

    private void awaitRest(DurableModel model) {
        await(model::isAtRest, "The work of " + model.key + " neither ends nor comes to rest");
        if (model.isUnfinished()) {
            State state = model.state();
            DurableNode node = awakeNode();
            loop.reach("rests " + state);
            loop.as(new Operator(node.machine), () -> {
                List<RecordInfo> listed =
                        node.semel.records().list(state, null, 100).items();
                model.require(
                        model.state() != state
                                || listed.stream()
                                        .anyMatch(info -> info.key().equals(model.key)
                                                && info.cause().isPresent()),
                        "Operators are not shown that work is " + state + ", and why");
            });
        }
    }

    private void repairToTheEnd(DurableModel model) {
        for (int repairs = 0; repairs < MAX_REPAIRS && model.isUnfinished(); repairs++) {
            await(bank::isIdle, "The bank is never idle");
            if (model.state() == State.IN_DOUBT) {
                resolve(model);
            } else if (repairs > 0 && model.hasUnreachableStep()) {
                loop.reach("a step is out of the body's reach");
                operate(model, "abandons", (records, id) -> records.abandon(id, "a person"));
            } else {
                operate(model, "resumes", (records, id) -> records.resume(id, "a person"));
            }
            awaitRest(model);
        }
        model.require(!model.isUnfinished(), "Resolving and resuming bring the work to no end");
        if (model.creator() != null) {
            request(awakeNode(), model.order());
        }
    }

    private void request(DurableNode node, Order order) {
        boolean submits = loop.chance(0.4);
        asClient(node, order, submits ? "submits " : "runs ", answers -> {
            try {
                if (submits) {
                    answers.check("submit", node.operation.submit(order.call(), order.payload()));
                } else {
                    answers.check(node.operation.tryRun(order.call(), order.payload()));
                }
            } catch (RefusedException refused) {
                answers.checkRefusal(refused.reason());
            }
        });
    }

    private void cancel(Order order) {
        DurableNode node = awakeNode();
        asClient(node, order, "cancels ", answers -> {
            try {
                answers.check("cancel", node.operation.cancel(order.call()));
            } catch (StoreUnavailableException unknown) {
                // It promises nothing: the key may be cancelled yet.
                loop.log("hears STORE_UNAVAILABLE");
            } catch (RefusedException refused) {
                answers.checkRefusal(refused.reason());
            }
        });
    }

    private void asClient(DurableNode node, Order order, String verb, Consumer<DurableAnswers> request) {
        CallTrace call = new CallTrace(node.machine, "call" + (calls.size() + 1), order, network.millis());
        calls.add(call);
        loop.as(call, () -> {
            loop.log(verb + order);
            node.serve(() -> request.accept(new DurableAnswers(this, model(order.key()), call)));
            call.answered = true;
        });
    }

    private void replaceAnyNode() {
        DurableNode old = replace(loop.random.nextInt(nodes.size()));
        if (loop.chance(0.2)) {
            loop.start(loop.upTo(Application.QUICK), new Actor(old.machine, ""), () -> request(old, anyOrder()));
        }
    }

    private DurableNode replace(int index) {
        DurableNode old = nodes.set(index, startNode());
        loop.reach("fault close");
        loop.start(Duration.ZERO, new Actor(old.machine, "main"), old::close);
        return old;
    }

    private void meddle(DurableModel model) {
        if (network.isCalm() || model.record() == null) {
            return;
        }
        switch (loop.oneOf(List.of("resolve", "resolve", "resume", "undo", "callback", "abandon", "deploy"))) {
            case "resolve" -> resolve(model);
            case "resume" -> operate(model, "resumes", (records, id) -> records.resume(id, "a person"));
            case "undo" -> undoNow(model);
            case "callback" -> {
                if (checkout.earlyCallbacks()) {
                    String receipt = (loop.chance(0.2) ? "declined" : "paid") + DurableModel.ELSEWHERE;
                    callBack(model, loop.oneOf(checkout.path(deployed)), receipt);
                }
            }
            case "abandon" -> {
                if (loop.chance(0.3)) {
                    operate(model, "abandons", (records, id) -> records.abandon(id, "a person"));
                }
            }
            default -> {
                if (checkout.deploys()) {
                    deployed = true;
                    replaceAnyNode();
                }
            }
        }
    }

    /** A person looks at a doubt and at the bank, and says only what is true. */
    private void resolve(DurableModel model) {
        if (model.state() != State.IN_DOUBT) {
            return;
        }
        String step = model.record().step();
        Optional<String> receipt = bank.receipt(model.key, step);
        DurableNode node = awakeNode();
        if (receipt.isPresent() && node.steps.containsKey(step)) {
            operate(
                    node,
                    model,
                    "confirms " + step + " of",
                    (records, id) -> node.operation.resolve(
                            id, node.steps.get(step), Application.resolution(receipt.get()), "a person"));
        } else if (receipt.isEmpty() && model.ownerIsOver() && bank.isIdle()) {
            operate(node, model, "denies " + step + " of", (records, id) -> records.forceNotHappened(id, "a person"));
        }
    }

    private void operate(DurableModel model, String verb, BiConsumer<Records, String> change) {
        operate(awakeNode(), model, verb, change);
    }

    /** An operator changes the attempt that they see now, and in the storm may take a while to do so. */
    private void operate(DurableNode node, DurableModel model, String verb, BiConsumer<Records, String> change) {
        String id = model.record().printedId();
        Runnable act = () -> {
            loop.log(verb + " " + model.key);
            try {
                change.accept(node.semel.records(), id);
            } catch (NotInDoubtException
                    | TooEarlyException
                    | IllegalStateException
                    | StoreUnavailableException refused) {
                loop.reach("person refused");
                loop.log("hears " + refused.getClass().getSimpleName());
            }
        };
        if (network.isCalm()) {
            loop.as(new Operator(node.machine), act);
        } else {
            loop.start(loop.upTo(Duration.ofMillis(loop.oneOf(List.of(1, 1, 1_000)))), new Operator(node.machine), act);
        }
    }

    private void tookEffect(String key, String step) {
        model(key).tookEffect(step);
        String receipt = bank.receipt(key, step).orElseThrow();
        while (!network.isCalm() && loop.chance(checkout.webhookRate())) {
            Duration delay = loop.upTo(Duration.ofMillis(loop.oneOf(List.of(1, 2_000))));
            String report = Bank.isDecline(receipt) || loop.chance(0.5) ? receipt : receipt + DurableModel.REWORDED;
            loop.start(delay, loop.world, () -> callBack(model(key), step, report));
        }
    }

    private void callBack(DurableModel model, String step, String receipt) {
        DurableNode node = awakeNode();
        if (!node.steps.containsKey(step)) {
            return;
        }
        loop.as(new Webhook(node.machine), () -> {
            loop.log("reports " + receipt + " for " + step + " of " + model.key);
            try {
                if (!node.operation.settle(Call.of(model.key), node.steps.get(step), Application.resolution(receipt))) {
                    loop.reach("a callback comes after its step");
                }
                model.require(model.hasFinished(step) || !model.isUnfinished(), "A callback is confirmed and lost");
            } catch (StoreUnavailableException unknown) {
                loop.log("hears STORE_UNAVAILABLE");
            }
        });
    }
}
