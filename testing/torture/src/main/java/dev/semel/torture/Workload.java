package dev.semel.torture;

import dev.semel.torture.Finding.Breach;
import dev.semel.torture.Report.Figure;
import dev.semel.torture.node.OrderKind;
import dev.semel.torture.node.Scenario;
import dev.semel.torture.node.Setup;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The part of a run in which the nodes live: load and faults, then a drain, then an audit of every order. */
final class Workload implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    /** The ledger is kept in memory, so the faults end early at this many. */
    private static final int MOST_ORDERS = 1_000_000;

    private final Plan plan;
    private final EventLoop loop;
    private final Ledger ledger;
    private final Storage storage;
    private final @Nullable Broker broker;
    private final SplittableRandom random;
    private final Bank bank;
    private final NodeConnections switchboard;
    private final Clients clients;
    private final List<NodeProcess> nodes = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();

    Workload(Plan plan, EventLoop loop, Ledger ledger, Storage storage, @Nullable Broker broker) {
        this.plan = plan;
        this.loop = loop;
        this.ledger = ledger;
        this.storage = storage;
        this.broker = broker;
        this.random = new SplittableRandom(plan.seed());
        this.bank = new Bank(loop, ledger, random.split());
        this.switchboard = new NodeConnections(loop, bank, ledger);
        Transport transport = plan.scenario() == Scenario.GATEWAY
                ? new HttpTransport(loop, switchboard, plan, random.split())
                : switchboard;
        this.clients = new Clients(loop, plan.scenario(), transport, ledger, random.split());
    }

    void hold(FaultSchedule schedule, Workspace workspace, Report report) throws InterruptedException {
        try {
            startNodes(workspace);
            loop.execute(clients::start);
            callRoll("before the faults");
            BooleanSupplier full = () -> loop.get(ledger.orders::size) >= MOST_ORDERS;
            schedule.run(targets(), Duration.ofSeconds(plan.seconds()), full, random.split());
            loop.execute(bank::calm);
            callRoll("after the faults");
            loop.execute(clients::stop);
            if (!await(() -> loop.get(clients::areDone))) {
                problems.add("The clients had not finished a minute after the faults");
            } else if (plan.isProtected() && plan.scenario() != Scenario.IDS) {
                audit();
            }
            if (broker != null && !await(() -> isOutboxEmpty() && broker.isConsumed())) {
                problems.add("The outbox and the topic were not drained");
            }
        } finally {
            report.add(Figure.REQUESTS, loop.get(clients::requests));
            report.add(Figure.CONFLICTS, loop.get(switchboard::conflicts));
            report.add(Figure.EXPIRED, loop.get(bank::expired));
            report.setbacks.putAll(loop.get(clients::setbacks));
            report.problems.addAll(loop.get(clients::surprises));
            report.problems.addAll(problems);
        }
    }

    @Override
    public void close() {
        nodes.forEach(NodeProcess::close);
    }

    private void startNodes(Workspace workspace) throws InterruptedException {
        int wirePort = loop.await(switchboard::listen);
        String downstream = plan.scenario() == Scenario.GATEWAY
                ? loop.await(new HttpBank(loop, bank)::listen)
                : broker == null ? "" : broker.address();
        for (int number = 0; number < Plan.NODES; number++) {
            int node = number;
            String store = storage.urlFor(node);
            nodes.add(new NodeProcess(
                    node,
                    skew -> new Setup(node, plan.scenario(), plan.isProtected(), wirePort, store, downstream, skew),
                    () -> switchboard.isUp(node),
                    workspace));
        }
        for (NodeProcess node : nodes) {
            node.awaitReady();
        }
    }

    private List<FaultTarget> targets() {
        List<FaultTarget> targets = new ArrayList<>(nodes);
        targets.addAll(storage.targets());
        // A broker takes so long to come back that a short run would be little else.
        if (broker != null && plan.seconds() >= 20) {
            targets.add(broker);
        }
        return targets;
    }

    private void callRoll(String when) throws InterruptedException {
        loop.execute(clients::callRoll);
        if (!await(() -> loop.get(clients::absent).isEmpty())) {
            problems.add("These nodes were not serving " + when + ": " + loop.get(clients::absent));
        }
    }

    /** Most orders have been sent only once, so a record that was lost or left unfinished would not have shown yet. */
    private void audit() throws InterruptedException {
        if (plan.scenario() == Scenario.LEASED) {
            requireFinished(
                    order -> order.kind == OrderKind.ASK || order.kind == OrderKind.ASK_HONOURED,
                    "the sweep did not settle its record");
        }
        loop.execute(clients::audit);
        while (!loop.get(clients::areDone)) {
            int before = loop.get(clients::audited);
            if (!await(() -> loop.get(() -> clients.areDone() || clients.audited() > before))) {
                problems.add("The audit stalled after " + before + " orders");
                return;
            }
        }
        requireFinished(order -> true, "its record is unfinished after the audit");
    }

    private void requireFinished(Predicate<Order> which, String complaint) throws InterruptedException {
        if (!await(() -> unfinished(which).isEmpty())) {
            List<Order> left = unfinished(which);
            loop.execute(() -> left.forEach(order -> order.accuse(Breach.STUCK, complaint)));
        }
    }

    private List<Order> unfinished(Predicate<Order> which) {
        return loop.await(() -> switchboard.unfinished().timeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)).stream()
                .filter(which)
                .toList();
    }

    private boolean isOutboxEmpty() {
        if (!plan.isProtected()) {
            return true;
        }
        try (Connection connection = storage.connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT 1 FROM semel_outbox LIMIT 1")) {
            return !rows.next();
        } catch (SQLException e) {
            throw new IllegalStateException("Could not look into the outbox", e);
        }
    }

    /** Tells whether the condition came true in time. Throws if a node dies. */
    private boolean await(BooleanSupplier condition) throws InterruptedException {
        return Polling.until(PATIENCE, () -> {
            nodes.forEach(NodeProcess::requireAlive);
            return condition.getAsBoolean();
        });
    }
}
