package dev.semel.torture;

import dev.semel.torture.Report.Figure;
import dev.semel.torture.fault.Broker;
import dev.semel.torture.fault.FaultSchedule;
import dev.semel.torture.fault.FaultTarget;
import dev.semel.torture.fault.NodeProcess;
import dev.semel.torture.fault.Storage;
import dev.semel.torture.harness.EventLoop;
import dev.semel.torture.harness.Plan;
import dev.semel.torture.harness.Polling;
import dev.semel.torture.harness.Workspace;
import dev.semel.torture.ledger.Finding.Violation;
import dev.semel.torture.ledger.Ledger;
import dev.semel.torture.ledger.Order;
import dev.semel.torture.load.Bank;
import dev.semel.torture.load.Clients;
import dev.semel.torture.load.HttpBank;
import dev.semel.torture.load.HttpTransport;
import dev.semel.torture.load.NodeConnections;
import dev.semel.torture.load.Transport;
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

/** The part of a run in which the nodes are up: load and faults, then a drain, then an audit of every order. */
public final class Workload implements AutoCloseable {
    public static final Duration TIMEOUT = Duration.ofSeconds(60);

    /** The ledger is kept in memory, so the faults end early at this many. */
    private static final int MAX_ORDERS = 1_000_000;

    private final Plan plan;
    private final EventLoop loop;
    private final Ledger ledger;
    private final Storage storage;
    private final @Nullable Broker broker;
    private final SplittableRandom random;
    private final Bank bank;
    private final NodeConnections connections;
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
        this.connections = new NodeConnections(loop, bank, ledger);
        Transport transport =
                plan.scenario().hasGateway() ? new HttpTransport(loop, connections, plan, random.split()) : connections;
        this.clients = new Clients(loop, plan, transport, ledger, random.split());
    }

    void run(FaultSchedule schedule, Workspace workspace, Report report) throws InterruptedException {
        try {
            startNodes(workspace);
            loop.execute(clients::start);
            checkServing("before the faults");
            BooleanSupplier full = () -> loop.get(ledger.orders::size) >= MAX_ORDERS;
            schedule.run(targets(), Duration.ofSeconds(plan.seconds()), full, random.split());
            loop.execute(bank::stopFaults);
            checkServing("after the faults");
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
            report.add(Figure.CONFLICTS, loop.get(connections::conflicts));
            report.add(Figure.EXPIRED, loop.get(bank::expired));
            report.retriedAnswers.putAll(loop.get(clients::retriedAnswers));
            report.problems.addAll(loop.get(clients::unexpectedFailures));
            report.problems.addAll(problems);
        }
    }

    @Override
    public void close() {
        nodes.forEach(NodeProcess::close);
    }

    private void startNodes(Workspace workspace) throws InterruptedException {
        int controlPort = loop.await(connections::listen);
        String downstream = plan.scenario().hasGateway()
                ? loop.await(new HttpBank(loop, bank)::listen)
                : broker == null ? "" : broker.address();
        for (int number = 0; number < Plan.NODES; number++) {
            int node = number;
            String store = storage.urlFor(node);
            nodes.add(new NodeProcess(
                    node,
                    skew -> new Setup(node, plan.scenario(), plan.isProtected(), controlPort, store, downstream, skew),
                    () -> connections.isUp(node),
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

    private void checkServing(String when) throws InterruptedException {
        loop.execute(clients::resetServingChecks);
        if (!await(() -> loop.get(clients::nodesNotServing).isEmpty())) {
            problems.add("These nodes were not serving " + when + ": " + loop.get(clients::nodesNotServing));
        }
    }

    /** Most orders have been sent only once, so a record that was lost or left unfinished would not have shown yet. */
    private void audit() throws InterruptedException {
        if (plan.scenario() == Scenario.LEASED) {
            requireFinished(
                    order -> order.kind == OrderKind.ASK || order.kind == OrderKind.ASK_HONOURED,
                    "the sweep did not settle its record");
        }
        if (plan.scenario() == Scenario.DURABLE && !requireFinished(order -> true, "no node finished its work")) {
            return;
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

    /** Returns whether the records of these orders were finished in time. Those that were not are stuck. */
    private boolean requireFinished(Predicate<Order> which, String message) throws InterruptedException {
        if (await(() -> unfinished(which).isEmpty())) {
            return true;
        }
        List<Order> left = unfinished(which);
        loop.execute(() -> left.forEach(order -> order.addFinding(Violation.STUCK, message)));
        return left.isEmpty();
    }

    private List<Order> unfinished(Predicate<Order> which) {
        return loop.await(() -> connections.unfinished().timeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)).stream()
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

    /** Returns whether the condition came true in time. Throws if a node dies. */
    private boolean await(BooleanSupplier condition) throws InterruptedException {
        return Polling.until(TIMEOUT, () -> {
            nodes.forEach(NodeProcess::requireAlive);
            return condition.getAsBoolean();
        });
    }
}
