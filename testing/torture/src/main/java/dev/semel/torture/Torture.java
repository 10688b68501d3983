package dev.semel.torture;

import dev.semel.torture.Report.Figure;
import dev.semel.torture.drain.Drain;
import dev.semel.torture.drain.DrainPlan;
import dev.semel.torture.harness.Plan;
import dev.semel.torture.harness.StoreKind;
import dev.semel.torture.node.Scenario;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The program behind {@code scripts/torture}. */
public final class Torture {
    private static final String ROW = "%-14s %-11s %11s %11s %7s %9s %5s %8s %6s %6s";

    private final Path logRoot;
    private final PrintStream out;
    private final PrintStream progress;

    Torture(Path logRoot, PrintStream out, PrintStream progress) {
        this.logRoot = logRoot;
        this.out = out;
        this.progress = progress;
    }

    public static void main(String[] arguments) throws IOException {
        Thread main = Thread.currentThread();
        CompletableFuture<Integer> exitCode = new CompletableFuture<>();
        // On a signal, the run gets time to stop its servers and delete their data.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            main.interrupt();
            exitCode.completeOnTimeout(1, 30, TimeUnit.SECONDS).join();
        }));
        try {
            exitCode.complete(new Torture(Path.of("testing", "torture", "target", "runs"), System.out, System.err)
                    .run(List.of(arguments)));
        } catch (InterruptedException e) {
            System.err.println("torture: stopped");
        } finally {
            exitCode.complete(1);
        }
        System.exit(exitCode.join());
    }

    /** Returns the exit code. With {@code --needs} first, only checks the rest and says whether it needs servers. */
    int run(List<String> arguments) throws IOException, InterruptedException {
        boolean onlyAsking = arguments.indexOf("--needs") == 0;
        List<String> words = arguments.subList(onlyAsking ? 1 : 0, arguments.size());
        DrainPlan drain;
        List<Plan> plans;
        try {
            drain = words.indexOf("drain") == 0 ? Arguments.parseDrain(words.subList(1, words.size())) : null;
            plans = drain == null ? Arguments.parse(words) : List.of();
        } catch (Arguments.UsageException e) {
            progress.println("torture: " + e.getMessage() + "\n\n" + Arguments.USAGE);
            return 2;
        }
        List<StoreKind> stores = drain == null ? plans.stream().map(Plan::store).toList() : List.of(drain.store());
        if (onlyAsking) {
            out.println(stores.stream().allMatch(StoreKind.SQLITE::equals) ? "nothing" : "servers");
            return 0;
        }
        for (StoreKind store : stores) {
            if (!store.isAvailable()) {
                progress.println("torture: " + store + " is not installed; docs/testing.md says where it comes from");
                return 2;
            }
        }
        if (drain != null) {
            progress.println("torture: " + drain);
            return Drain.run(drain, logRoot, out, progress) ? 0 : 1;
        }
        return (plans.size() == 1 ? runOne(plans.get(0)) : runAll(plans)).passed() ? 0 : 1;
    }

    private Report runOne(Plan plan) throws IOException, InterruptedException {
        Report report = execute(plan);
        out.println("Answers that led to a retry: " + report.retriedAnswers);
        out.println(
                report.json(describe(plan).put("scenario", "" + plan.scenario()).put("store", "" + plan.store())));
        return report;
    }

    private Report runAll(List<Plan> plans) throws IOException, InterruptedException {
        Report total = new Report();
        List<String> table = new ArrayList<>();
        table.add(ROW.formatted(
                "scenario", "store", "operations", "IDs", "faults", "in doubt", "late", "doubled", "lost", "stuck"));
        for (Plan plan : plans) {
            Report report = execute(plan);
            if (plan.scenario() == Scenario.IDS) {
                // Requests for IDs are cheap, and would inflate the total.
                report.forgetOperations();
            }
            table.add(row(plan.scenario(), plan.store(), report));
            progress.println(table.get(table.size() - 1));
            total.addRun(plan, report);
        }
        table.add(row("total", "", total));
        out.println("Answers that led to a retry: " + total.retriedAnswers);
        table.forEach(out::println);
        out.println(total.json(describe(plans.get(0)).put("scenario", "all").put("runs", plans.size())));
        return total;
    }

    private Report execute(Plan plan) throws IOException, InterruptedException {
        progress.println("torture: " + plan);
        return Run.of(plan, logRoot, out);
    }

    private static JsonObject describe(Plan plan) {
        return JsonObject.of("seed", plan.seed(), "seconds", plan.seconds(), "protected", plan.isProtected());
    }

    private static String row(Object scenario, Object store, Report report) {
        return ROW.formatted(
                scenario,
                store,
                report.get(Figure.OPERATIONS),
                report.get(Figure.IDS),
                report.get(Figure.FAULTS),
                report.get(Figure.IN_DOUBT),
                report.get(Figure.EXPIRED),
                report.shown(Figure.DOUBLED),
                report.shown(Figure.LOST),
                report.shown(Figure.STUCK));
    }
}
