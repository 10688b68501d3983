package dev.semel.torture.load;

import dev.semel.torture.Workload;
import dev.semel.torture.harness.EventLoop;
import dev.semel.torture.harness.Plan;
import dev.semel.torture.ledger.Finding;
import dev.semel.torture.ledger.Ledger;
import dev.semel.torture.ledger.Order;
import dev.semel.torture.node.Action;
import dev.semel.torture.node.Answer;
import dev.semel.torture.node.Leg;
import dev.semel.torture.node.OrderKind;
import dev.semel.torture.node.Scenario;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * The load. Each client sends its order until it gets a final answer, moving to another node after a failure or a
 * time-out. Some orders have a second client that races the first at another node, and some one that comes back later.
 *
 * <p>In {@code cancel}, the second client of every order cancels it. In {@code durable}, an order has one client, which sends
 * it once.
 */
public final class Clients {

    private static final int MAX_WAITING = 2_000;
    private static final int MAX_BACKLOG = 500;
    private static final int MAX_LONE_CANCELS = 5;
    private static final int CLIENT_TIMEOUT_MILLIS = 1_200;
    private static final int MAX_PAUSE_MILLIS = 4_000;
    private static final int MAX_RETURN_DELAY_MILLIS = 3_000;
    private static final int TICK_MILLIS = 50;
    private static final int MIN_IN_FLIGHT = 8;
    private static final int QUICK_MILLIS = 250;

    private enum Phase {
        LOAD,
        DRAIN,
        AUDIT
    }

    private final EventLoop loop;
    private final Plan plan;
    private final Scenario scenario;
    private final Transport transport;
    private final Ledger ledger;
    private final SplittableRandom random;
    private final int[] inFlight = new int[Plan.NODES];
    private final Map<String, Long> retriedAnswers = new TreeMap<>();
    private final ServingCheck[] servingChecks = new ServingCheck[Plan.NODES];
    private final Set<String> unexpectedFailures = new TreeSet<>();
    private final CancelTiming cancelTiming = new CancelTiming();

    /** The durable orders that were accepted, and whose charge the bank has not decided. Submitting is faster than working. */
    private final List<Order> backlog = new ArrayList<>();

    private int waiting;
    private int returning;
    private long requests;
    private int audited;
    private Phase phase = Phase.LOAD;

    public Clients(EventLoop loop, Plan plan, Transport transport, Ledger ledger, SplittableRandom random) {
        this.loop = loop;
        this.plan = plan;
        this.scenario = plan.scenario();
        this.transport = transport;
        this.ledger = ledger;
        this.random = random;
        resetServingChecks();
    }

    /**
     * Starts the load. A node gets two new orders after a quick final answer, and none after a slow one, so the load
     * adapts to the machine. A timer gives orders to a node that has almost none.
     */
    public void start() {
        backlog.removeIf(Clients::isDecided);
        for (int node = 0; node < Plan.NODES; node++) {
            placeOrders(node, Math.min(2, MIN_IN_FLIGHT - inFlight[node]));
        }
        loop.after(TICK_MILLIS, this::start);
    }

    /** Forgets what the nodes have answered so far. */
    public void resetServingChecks() {
        Arrays.setAll(servingChecks, node -> new ServingCheck());
    }

    /** The nodes that have not shown, since the last reset, that they are serving. */
    public List<Integer> nodesNotServing() {
        return IntStream.range(0, Plan.NODES)
                .filter(node -> !servingChecks[node].isServing())
                .boxed()
                .toList();
    }

    /** Places no more orders. Those that are open are still retried. */
    public void stop() {
        phase = Phase.DRAIN;
    }

    /** Sends every order once more, or in {@code durable} reads its status. There must be no more freezes, since any node gets any order. */
    public void audit() {
        phase = Phase.AUDIT;
    }

    /** How many orders the audit has sent. */
    public int audited() {
        return audited;
    }

    /** Whether every client has its final answer, and no node is working on a request. */
    public boolean areDone() {
        return !hasOrders() && waiting + returning + Arrays.stream(inFlight).sum() == 0;
    }

    public long requests() {
        return requests;
    }

    /** How often each answer that is not final was received. */
    public Map<String, Long> retriedAnswers() {
        return new TreeMap<>(retriedAnswers);
    }

    /** The failures that no fault explains. */
    public List<String> unexpectedFailures() {
        return List.copyOf(unexpectedFailures);
    }

    private void placeOrders(int node, int max) {
        for (int i = 0; i < max && wantsOrder(node); i++) {
            if (phase == Phase.AUDIT) {
                new Client(ledger.orders.get(audited++), scenario == Scenario.DURABLE ? Action.STATUS : Action.CALL)
                        .sendTo(node);
            } else {
                placeOrder(node);
            }
        }
    }

    private void placeOrder(int node) {
        OrderKind kind = scenario.draw(random);
        while (!plan.allows(node, kind)) {
            kind = scenario.draw(random);
        }
        Order order = ledger.open(kind);
        if (scenario == Scenario.CANCEL) {
            race(order, node);
            return;
        }
        new Client(order, Action.CALL).sendTo(node);
        if (scenario != Scenario.DURABLE) {
            sendDuplicate(order, node);
        }
    }

    private void race(Order order, int node) {
        long offset = cancelTiming.nextOffset(order.kind, random);
        new Client(order, offset < 0 ? Action.CANCEL : Action.CALL).sendTo(node);
        Client second = new Client(order, offset < 0 ? Action.CALL : Action.CANCEL);
        if (offset == 0) {
            second.sendAvoiding(node);
        } else {
            loop.after(Math.abs(offset), () -> second.sendAvoiding(node));
        }
    }

    private void sendDuplicate(Order order, int node) {
        int chance = random.nextInt(10);
        if (chance == 0) {
            new Client(order, Action.CALL).sendAvoiding(node);
        } else if (chance == 1) {
            returning++;
            loop.after(random.nextInt(MAX_RETURN_DELAY_MILLIS), () -> {
                returning--;
                new Client(order, Action.CALL).sendAvoiding(node);
            });
        }
    }

    private boolean hasOrders() {
        return phase == Phase.LOAD || (phase == Phase.AUDIT && audited < ledger.orders.size());
    }

    private boolean wantsOrder(int node) {
        return hasOrders()
                && transport.isUp(node)
                && inFlight[node] < scenario.window()
                && waiting < MAX_WAITING
                && (phase == Phase.AUDIT || backlog.size() < MAX_BACKLOG);
    }

    private static boolean isDecided(Order order) {
        return !order.declines.isEmpty()
                || order.effects.stream().anyMatch(effect -> effect.leg() == Leg.CHARGE.number);
    }

    private final class Client {
        private final Order order;
        private final boolean retries;
        private Action action;
        private int tries;
        private boolean satisfied;

        Client(Order order, Action action) {
            this.order = order;
            this.action = action;
            this.retries = scenario != Scenario.DURABLE || action == Action.STATUS;
            order.clients++;
            order.waiting++;
            waiting++;
        }

        /** Retries have room beyond the window, so that new orders cannot take all the room. */
        void sendAvoiding(int last) {
            if (satisfied) {
                return;
            }
            int step = 1 + random.nextInt(Plan.NODES - 1);
            for (int i = 1; i <= Plan.NODES; i++) {
                int node = (last + i * step) % Plan.NODES;
                if (transport.isUp(node) && plan.allows(node, order.kind) && inFlight[node] < 2 * scenario.window()) {
                    sendTo(node);
                    return;
                }
            }
            loop.after(1 + random.nextInt(4 * TICK_MILLIS), () -> sendAvoiding(last));
        }

        void sendTo(int node) {
            long sentAt = loop.now();
            tries++;
            requests++;
            inFlight[node]++;
            order.unanswered++;
            order.note(sentAt, node, action == Action.CALL ? "was sent try" : "was sent " + action + " try", tries);
            long timeoutTimer = loop.after(CLIENT_TIMEOUT_MILLIS, () -> retry(node));
            transport.send(node, order, action, sentAt, answer -> onAnswer(node, sentAt, timeoutTimer, answer));
        }

        private void retry(int lastNode) {
            if (retries) {
                sendAvoiding(lastNode);
            }
        }

        private void onAnswer(int node, long sentAt, long timeoutTimer, Answer answer) {
            inFlight[node]--;
            order.unanswered--;
            if (loop.now() - sentAt > Workload.TIMEOUT.toMillis()) {
                order.addFinding(Finding.Violation.STUCK, "a node held a request for over a minute");
            }
            if (answer.status() == Answer.Status.UNEXPECTED) {
                unexpectedFailures.add("A node failed with " + answer.text() + ", which no fault explains");
            }
            boolean stillWaiting = loop.vertx.cancelTimer(timeoutTimer);
            // An answer that comes after the client has moved on must still be true.
            ledger.recordAnswer(order, node, sentAt, loop.now(), answer);
            servingChecks[node].onAnswer(order.kind, answer);
            if (answer.isFinal()) {
                if (action == Action.CANCEL && !satisfied) {
                    cancelTiming.onRace(order.kind, answer.status() == Answer.Status.CANCELLED);
                }
                if (!retries && answer.status() == Answer.Status.ACCEPTED) {
                    backlog.add(order);
                }
                finish();
                placeOrders(node, loop.now() - sentAt < QUICK_MILLIS ? 2 : 0);
            } else if (!retries) {
                order.unconfirmed = answer.status() != Answer.Status.NOT_ACCEPTED;
                finish();
            } else {
                order.seenInDoubt |= answer.status() == Answer.Status.IN_DOUBT;
                retriedAnswers.merge(answer.text(), 1L, Long::sum);
                if (action == Action.CANCEL && order.waiting == 1 && tries >= MAX_LONE_CANCELS) {
                    // The other client left with a superseded owner's result. A cancel settles no doubt, and a request
                    // does.
                    action = Action.CALL;
                }
                if (stillWaiting) {
                    loop.after(pause(), () -> sendAvoiding(node));
                }
            }
        }

        private long pause() {
            int max = Math.min(MAX_PAUSE_MILLIS, 100 * tries);
            return random.nextInt(max / 2, max);
        }

        private void finish() {
            if (!satisfied) {
                satisfied = true;
                order.waiting--;
                waiting--;
            }
        }
    }
}
