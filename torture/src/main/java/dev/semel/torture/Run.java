package dev.semel.torture;

import dev.semel.torture.Report.Figure;
import dev.semel.torture.node.Answer;
import dev.semel.torture.node.Effects;
import dev.semel.torture.node.Scenario;
import dev.semel.torture.node.Setup;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** One run: start everything, apply load and faults, let it drain, and judge. */
final class Run {
    private static final Duration DRAIN = Duration.ofSeconds(60);
    private static final int HISTORIES_SHOWN = 2;
    private static final int HISTORIES_KEPT = 500;

    private final Plan plan;
    private final Workspace workspace;
    private final SplittableRandom random;
    private final Ledger ledger;
    private final Report report = new Report();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final Schedule schedule = new Schedule(failures::add);
    private final List<NodeProcess> nodes = new ArrayList<>();

    private Run(Plan plan, Workspace workspace) {
        this.plan = plan;
        this.workspace = workspace;
        this.random = new SplittableRandom(plan.seed());
        this.ledger = plan.scenario() == Scenario.IDS ? new IdLedger() : new EffectLedger(plan::legs);
    }

    /** Carries out a plan. If it fails, says why on {@code out} and leaves its logs under {@code logRoot}. */
    static Report of(Plan plan, Path logRoot, PrintStream out) throws IOException {
        try (Workspace workspace = Workspace.create(plan, logRoot)) {
            return new Run(plan, workspace).carryOut(out);
        }
    }

    private Report carryOut(PrintStream out) throws IOException {
        List<Finding> findings = List.of();
        try (Storage storage = Storage.start(plan.store(), workspace);
                Broker broker = plan.scenario() == Scenario.KAFKA ? new Broker(workspace) : null) {
            if (plan.store().isSql()) {
                try (Connection connection = storage.connect()) {
                    Effects.create(connection);
                }
            }
            try (Loop loop = new Loop(failures::add)) {
                try {
                    torture(loop, storage, broker);
                } finally {
                    nodes.forEach(NodeProcess::close);
                }
            }
            if (plan.store().isSql()) {
                readEffects(storage);
            }
            findings = ledger.judge();
        } catch (Exception | AssertionError e) {
            failures.add(e);
        }
        count(findings);
        if (report.passed()) {
            workspace.deleteLogs();
        } else {
            explain(findings, out);
        }
        return report;
    }

    private void torture(Loop loop, Storage storage, @Nullable Broker broker) throws InterruptedException {
        Bank bank = new Bank(loop, ledger, random.split());
        Switchboard switchboard = new Switchboard(loop, bank, ledger);
        int wirePort = loop.await(switchboard::listen);
        Transport transport = switchboard;
        String downstream = broker == null ? "" : broker.address();
        if (plan.scenario() == Scenario.GATEWAY) {
            downstream = loop.await(new HttpBank(loop, bank)::listen);
            transport = loop.get(() -> new HttpTransport(loop, switchboard, plan, random.split()));
        }
        for (int node = 0; node < Plan.NODES; node++) {
            launch(node, wirePort, storage.urlFor(node), downstream, switchboard);
        }
        for (NodeProcess node : nodes) {
            node.awaitReady();
        }

        List<Target> targets = new ArrayList<>(nodes);
        targets.addAll(storage.targets());
        // A broker takes so long to come back that a short run would be little else.
        if (broker != null && plan.seconds() >= 20) {
            targets.add(broker);
        }
        Clients clients = new Clients(loop, plan.scenario(), transport, ledger, random.split());
        loop.execute(clients::start);
        callRoll(loop, clients, "before the faults");
        schedule.run(targets, Duration.ofSeconds(plan.seconds()), random.split());
        loop.execute(bank::calm);
        callRoll(loop, clients, "after the faults");
        loop.execute(clients::stop);

        Patience.until(DRAIN, () -> areNodesAlive() && loop.get(clients::areDone));
        if (broker != null && !Patience.until(DRAIN, () -> areNodesAlive() && isSent(storage) && broker.isConsumed())) {
            report.problems.add("The outbox and the topic were not drained within " + DRAIN.toSeconds() + " s");
        }
        report.add(Figure.REQUESTS, loop.get(clients::requests));
        report.add(Figure.CONFLICTS, loop.get(switchboard::conflicts));
        report.add(Figure.EXPIRED, loop.get(bank::expired));
        report.setbacks.putAll(loop.get(clients::setbacks));
    }

    private void launch(int node, int wirePort, String store, String downstream, Switchboard switchboard) {
        nodes.add(new NodeProcess(
                node,
                skew -> new Setup(node, plan.scenario(), plan.isProtected(), wirePort, store, downstream, skew),
                () -> switchboard.isUp(node),
                workspace));
    }

    private void callRoll(Loop loop, Clients clients, String when) throws InterruptedException {
        loop.execute(clients::callRoll);
        if (!Patience.until(
                DRAIN, () -> areNodesAlive() && loop.get(clients::absent).isEmpty())) {
            report.problems.add("These nodes were not serving " + when + ": " + loop.get(clients::absent));
        }
    }

    /** Throws if one is not. */
    private boolean areNodesAlive() {
        nodes.forEach(NodeProcess::requireAlive);
        return true;
    }

    private boolean isSent(Storage storage) {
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

    private void readEffects(Storage storage) throws SQLException {
        try (Connection connection = storage.connect()) {
            Effects.read(
                    connection,
                    row -> ledger.orders.get(row.order()).effects.add(new Order.Effect(row.leg(), row.receipt())));
        }
    }

    private void count(List<Finding> findings) {
        findings.forEach(report::add);
        report.addFaults(schedule.counts());
        report.add(Figure.IDS, ledger.ids());
        for (Order order : ledger.orders) {
            report.add(Figure.OPERATIONS, order.waiting == 0 ? 1 : 0);
            report.add(Figure.IN_DOUBT, order.seenInDoubt ? 1 : 0);
            if (order.answers.stream().anyMatch(answer -> answer.status() == Answer.Status.REJECTED)) {
                report.add(Figure.REJECTED, 1);
            }
        }
        failures.stream().map(Throwable::toString).distinct().limit(5).forEach(report.problems::add);
        report.requireSubstance();
    }

    private void explain(List<Finding> findings, PrintStream out) {
        workspace.log("faults", schedule.log());
        workspace.log(
                "failures",
                failures.stream().limit(HISTORIES_KEPT).map(Run::stackTrace).toList());
        for (Finding.Breach breach : Finding.Breach.values()) {
            List<String> histories = findings.stream()
                    .filter(finding -> finding.breach() == breach)
                    .limit(HISTORIES_KEPT)
                    .map(Finding::toString)
                    .toList();
            workspace.log("findings", histories);
            histories.stream().limit(HISTORIES_SHOWN).forEach(out::println);
        }
        report.problems.forEach(out::println);
        out.println("The logs of `" + plan + "` are in " + workspace.logs());
    }

    private static String stackTrace(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }
}
