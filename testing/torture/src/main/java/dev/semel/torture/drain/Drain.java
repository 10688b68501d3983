package dev.semel.torture.drain;

import dev.semel.torture.fault.Storage;
import dev.semel.torture.harness.Workspace;
import dev.semel.torture.node.Effects;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** One drain: start the store and the nodes, run the {@link Rounds}, and count each operation's effects. */
public final class Drain {
    private final DrainPlan plan;
    private final Workspace workspace;
    private final PrintStream progress;
    private final JsonObject figures;
    private final List<String> problems = new ArrayList<>();

    /** How many operations had more than one effect, and how many had none. */
    record Verdict(long doubled, long lost) {
        static Verdict of(int operations, IntStream effects) {
            int[] counts = new int[operations];
            effects.forEach(operation -> counts[operation]++);
            return new Verdict(
                    Arrays.stream(counts).filter(count -> count > 1).count(),
                    Arrays.stream(counts).filter(count -> count == 0).count());
        }
    }

    private Drain(DrainPlan plan, Workspace workspace, PrintStream progress) {
        this.plan = plan;
        this.workspace = workspace;
        this.progress = progress;
        this.figures = JsonObject.of(
                "scenario",
                "drain",
                "store",
                "" + plan.store(),
                "operations",
                plan.operations(),
                "parked",
                plan.parked(),
                "roundOperations",
                plan.roundOperations(),
                "heapMiB",
                DrainNodes.HEAP_MIB);
    }

    /** Prints the figures as JSON, and returns whether each operation took effect once. If not, the logs are kept. */
    public static boolean run(DrainPlan plan, Path logRoot, PrintStream out, PrintStream progress)
            throws IOException, InterruptedException {
        try (Workspace workspace = Workspace.create("drain-" + plan.store(), logRoot)) {
            Drain drain = new Drain(plan, workspace, progress);
            boolean passed = drain.execute();
            if (passed) {
                workspace.deleteLogs();
            } else {
                out.println("The logs of `" + plan + "` are in " + workspace.logs());
            }
            out.println(drain.figures.put("problems", drain.problems).encode());
            return passed;
        }
    }

    private boolean execute() throws IOException, InterruptedException {
        EffectFile file = new EffectFile(Files.createFile(workspace.data().resolve("effects")));
        try (Storage storage = Storage.start(plan.store(), workspace)) {
            if (plan.store().isSql()) {
                try (Connection connection = storage.connect()) {
                    Effects.create(connection);
                }
            }
            int submitted = runRounds(storage, file);
            Verdict verdict = Verdict.of(submitted, plan.store().isSql() ? rows(storage) : file.read());
            figures.put("checked", submitted).put("doubled", verdict.doubled()).put("lost", verdict.lost());
            return verdict.doubled() + verdict.lost() == 0 && problems.isEmpty();
        } catch (SQLException | RuntimeException | AssertionError e) {
            problems.add(e.toString());
            return false;
        }
    }

    /** Returns how many operations were submitted. Rounds that end with an error are still judged. */
    private int runRounds(Storage storage, EffectFile file) throws InterruptedException {
        try (DrainNodes nodes = new DrainNodes(storage, file, workspace)) {
            Rounds rounds = new Rounds(plan, nodes, figures, progress);
            try {
                rounds.interrupted(storage);
                rounds.timed();
            } catch (InterruptedException e) {
                throw e;
            } catch (Exception | AssertionError e) {
                problems.add(e.toString());
            }
            return rounds.submitted();
        }
    }

    private static IntStream rows(Storage storage) throws SQLException {
        IntStream.Builder operations = IntStream.builder();
        try (Connection connection = storage.connect()) {
            Effects.read(connection, row -> operations.add(row.order()));
        }
        return operations.build();
    }
}
