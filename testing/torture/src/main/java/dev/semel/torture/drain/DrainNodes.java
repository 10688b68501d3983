package dev.semel.torture.drain;

import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.torture.drain.DrainNode.Command;
import dev.semel.torture.fault.Storage;
import dev.semel.torture.harness.Workspace;
import java.util.ArrayList;
import java.util.List;

/** The two processes of a drain. A command fails if its node has died, as one does that runs out of memory. */
final class DrainNodes implements AutoCloseable {
    static final int HEAP_MIB = 256;

    /** How many operations each node submits for one command, whose answer must come in time. */
    private static final int SUBMITTED_AT_ONCE = 500;

    private final Workspace workspace;
    private final List<Child> nodes = new ArrayList<>();

    DrainNodes(Storage storage, EffectFile effects, Workspace workspace) {
        this.workspace = workspace;
        for (int node = 0; node < 2; node++) {
            nodes.add(ChildJvm.of(DrainNode.class)
                    .options("-Xmx" + HEAP_MIB + "m", "-XX:+ExitOnOutOfMemoryError")
                    .options("-Dorg.slf4j.simpleLogger.logFile=" + workspace.logFile("node-" + node))
                    .options("-Djava.io.tmpdir=" + workspace.data())
                    .start("" + node, storage.directUrl(), effects.file().toString()));
        }
    }

    /** Gives both nodes a command, and returns their answers. */
    List<Long> each(Command command) {
        nodes.forEach(node -> node.send(command.name()));
        return nodes.stream().map(DrainNodes::reply).toList();
    }

    long sum(Command command) {
        return each(command).stream().mapToLong(Long::longValue).sum();
    }

    long askOne(Command command) {
        nodes.get(0).send(command.name());
        return reply(nodes.get(0));
    }

    /** Has each node submit half of the operations from one number up to another. */
    void submit(Command command, int from, int to) {
        for (int start = from; start < to; start += 2 * SUBMITTED_AT_ONCE) {
            int end = Math.min(to, start + 2 * SUBMITTED_AT_ONCE);
            int middle = (start + end) / 2;
            nodes.get(0).send(command + " " + start + " " + middle);
            nodes.get(1).send(command + " " + middle + " " + end);
            nodes.forEach(DrainNodes::reply);
        }
    }

    @Override
    public void close() {
        for (int node = 0; node < nodes.size(); node++) {
            nodes.get(node).kill();
            workspace.log(
                    "node-" + node,
                    nodes.get(node).lines().stream()
                            .filter(line -> !line.startsWith(DrainNode.REPLY))
                            .toList());
        }
    }

    private static long reply(Child node) {
        String line = node.awaitLine("a reply", printed -> printed.startsWith(DrainNode.REPLY));
        return Long.parseLong(line.substring(DrainNode.REPLY.length()));
    }
}
