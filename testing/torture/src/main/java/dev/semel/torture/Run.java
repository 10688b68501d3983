package dev.semel.torture;

import dev.semel.torture.Report.Figure;
import dev.semel.torture.fault.Broker;
import dev.semel.torture.fault.FaultSchedule;
import dev.semel.torture.fault.Storage;
import dev.semel.torture.harness.EventLoop;
import dev.semel.torture.harness.Plan;
import dev.semel.torture.harness.Workspace;
import dev.semel.torture.ledger.CancelLedger;
import dev.semel.torture.ledger.DurableLedger;
import dev.semel.torture.ledger.EffectLedger;
import dev.semel.torture.ledger.Finding;
import dev.semel.torture.ledger.IdLedger;
import dev.semel.torture.ledger.Ledger;
import dev.semel.torture.ledger.Order;
import dev.semel.torture.node.Answer;
import dev.semel.torture.node.Effects;
import dev.semel.torture.node.Scenario;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** One run: start the servers, run the {@link Workload}, and judge what it left in the ledger. */
final class Run {
    private static final int HISTORIES_SHOWN = 2;
    private static final int HISTORIES_KEPT = 500;

    private final Plan plan;
    private final Workspace workspace;
    private final Ledger ledger;
    private final Report report = new Report();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final FaultSchedule schedule = new FaultSchedule(failures::add);
    private List<Finding> findings = List.of();

    private Run(Plan plan, Workspace workspace) {
        this.plan = plan;
        this.workspace = workspace;
        this.ledger = switch (plan.scenario()) {
            case IDS -> new IdLedger();
            case DURABLE -> new DurableLedger(plan.store().isSql() && plan.isProtected());
            case CANCEL -> new CancelLedger(plan::legs);
            default -> new EffectLedger(plan::legs);
        };
    }

    /** Runs a plan. If it fails, says why on {@code out} and leaves its logs under {@code logRoot}. */
    static Report of(Plan plan, Path logRoot, PrintStream out) throws IOException, InterruptedException {
        try (Workspace workspace =
                Workspace.create(plan.scenario() + "-" + plan.store() + "-" + plan.seed(), logRoot)) {
            return new Run(plan, workspace).execute(out);
        }
    }

    private Report execute(PrintStream out) throws IOException, InterruptedException {
        report.judged = false;
        try (Storage storage = Storage.start(plan.store(), workspace);
                Broker broker = plan.scenario() == Scenario.KAFKA ? new Broker(workspace) : null) {
            createEffects(storage);
            runWorkload(storage, broker);
            readEffects(storage);
            findings = ledger.judge();
            report.judged = true;
        } catch (SQLException | RuntimeException | AssertionError e) {
            failures.add(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (Thread.interrupted()) {
            workspace.deleteLogs();
            throw new InterruptedException();
        }
        count();
        if (report.passed()) {
            workspace.deleteLogs();
        } else {
            explain(out);
        }
        return report;
    }

    /** A workload that ends with an error is still judged, since its histories may show why. */
    private void runWorkload(Storage storage, @Nullable Broker broker) throws InterruptedException {
        try (EventLoop loop = new EventLoop(failures::add);
                Workload workload = new Workload(plan, loop, ledger, storage, broker)) {
            workload.run(schedule, workspace, report);
        } catch (RuntimeException | AssertionError e) {
            failures.add(e);
        }
    }

    private void createEffects(Storage storage) throws SQLException {
        if (plan.store().isSql()) {
            try (Connection connection = storage.connect()) {
                Effects.create(connection);
            }
        }
    }

    private void readEffects(Storage storage) throws SQLException {
        if (plan.store().isSql()) {
            try (Connection connection = storage.connect()) {
                Effects.read(
                        connection,
                        row -> ledger.orders.get(row.order()).effects.add(new Order.Effect(row.leg(), row.receipt())));
            }
        }
    }

    private void count() {
        findings.forEach(report::add);
        report.addFaults(schedule.counts());
        report.add(Figure.IDS, ledger.ids());
        for (Order order : ledger.orders) {
            if (order.waiting == 0) {
                report.addOperation(order.kind);
            }
            report.add(Figure.IN_DOUBT, order.seenInDoubt ? 1 : 0);
            if (order.answers.stream().anyMatch(answer -> answer.status() == Answer.Status.REJECTED)) {
                report.add(Figure.REJECTED, 1);
            }
        }
        failures.stream().map(Throwable::toString).distinct().limit(5).forEach(report.problems::add);
        report.outcomes.putAll(ledger.outcomes());
        report.problems.addAll(ledger.gaps());
        report.requireEnoughActivity();
        if (!plan.isProtected() && report.get(Figure.DOUBLED) + report.get(Figure.LOST) == 0) {
            report.problems.add("Nothing was doubled or lost without Semel, so this load proves nothing about it");
        }
    }

    private void explain(PrintStream out) {
        workspace.log("faults", schedule.log());
        workspace.log(
                "failures",
                failures.stream().limit(HISTORIES_KEPT).map(Run::stackTrace).toList());
        for (Finding.Violation violation : Finding.Violation.values()) {
            List<String> histories = findings.stream()
                    .filter(finding -> finding.violation() == violation)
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
