package dev.semel.bench.peers;

import dev.semel.bench.Callers;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.SqlServer;
import java.util.ArrayList;
import java.util.List;

/** Loads that each run once under Semel and once under {@link BoundKeys}, on one server. */
public final class Pairs {
    /** Its contenders are at {@code index}: Semel, the peer, and perhaps the same work unprotected. */
    private record Load(String name, int callers, boolean stores, int index) {}

    private final List<Load> loads = new ArrayList<>();
    private final List<Contender> contenders = new ArrayList<>();

    /** Adds calls that each store a record. */
    public Pairs first(String name, int callers, Callers.Call semel, Callers.Call peer) {
        return add(new Load(name, callers, true, contenders.size()), semel, peer);
    }

    /** Adds calls that store nothing. */
    public Pairs replays(String name, int callers, Callers.Call semel, Callers.Call peer) {
        return add(new Load(name, callers, false, contenders.size()), semel, peer);
    }

    /** Compares the load that was added last with this call too. */
    public Pairs andUnprotected(Callers.Call call) {
        addContender("unprotected", loads.get(loads.size() - 1), call);
        return this;
    }

    /**
     * Runs the contest, checks that both tables hold the records that were counted, and adds the rows.
     *
     * @param stored how many records each side has already
     */
    public void compare(SqlServer server, Contest contest, long stored, Comparisons comparisons) throws Exception {
        List<ContenderResult> results = contest.run(contenders);
        server.expectRows("semel_records WHERE completed", stored + records(results, 0));
        server.expectRows(BoundKeys.COMPLETED, stored + records(results, 1));
        for (int i = 0; i < loads.size(); i++) {
            Load load = loads.get(i);
            int end = i + 1 < loads.size() ? loads.get(i + 1).index() : results.size();
            for (ContenderResult rival : results.subList(load.index() + 1, end)) {
                comparisons.add(server.name() + ", " + load.callers() + " callers", results.get(load.index()), rival);
            }
        }
    }

    private long records(List<ContenderResult> results, int side) {
        return loads.stream()
                .filter(Load::stores)
                .mapToLong(load -> results.get(load.index() + side).totalOperations())
                .sum();
    }

    private Pairs add(Load load, Callers.Call semel, Callers.Call peer) {
        loads.add(load);
        addContender("Semel", load, semel);
        addContender(SpringIntegration.NAME, load, peer);
        return this;
    }

    private void addContender(String side, Load load, Callers.Call call) {
        contenders.add(new Contender(side + ", " + load.name(), new Callers(load.callers(), call)));
    }
}
