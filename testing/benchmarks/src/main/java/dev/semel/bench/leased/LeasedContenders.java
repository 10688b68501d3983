package dev.semel.bench.leased;

import dev.semel.Codec;
import dev.semel.Semel;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.SqlServer;
import dev.semel.bench.peers.BestPool;
import dev.semel.jdbc.JdbcStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;

/** Semel and its peers on one server. */
final class LeasedContenders implements AutoCloseable {
    static final int CALLERS = 64;

    /** A library, and the rows that its table had before the rounds. */
    private record Participant(String name, Guard guard, String table, long rows) {}

    private final SqlServer server;
    private final long stored;
    private final Contest trial;
    private final JdbcStore store;
    private final Semel semel;
    private final List<DataSource> pools;
    private final List<Guard> peers = new ArrayList<>();
    private final List<Participant> participants = new ArrayList<>();

    LeasedContenders(SqlServer server, long stored, Contest trial) throws Exception {
        this.server = server;
        this.stored = stored;
        this.trial = trial;
        if (!server.isPostgresql()) {
            // Above this level, Spring Integration locks gaps and deadlocks.
            server.execute("SET GLOBAL transaction_isolation = 'READ-COMMITTED'");
        }
        pools = BestPool.candidatesOn(server);
        store = JdbcStore.create(server.pool(2));
        semel = Semel.builder(store).build();
        Guard guard = new SemelGuard(semel.operation("pay", Codec.string()).build());
        load("semel_records", guard, Map.of("id", RowCopier.semelId(server), "deadline", "deadline + n"));
        // Semel has no pool to choose, but is warmed up for as long as a peer is by its trial.
        List<ContenderResult> results =
                trial.run(Collections.nCopies(pools.size(), new Contender("Semel", guard.calledBy(CALLERS))));
        participants.add(new Participant("Semel", guard, "semel_records WHERE completed", rowsAfter(results)));
    }

    /** Adds a peer, on the size of pool with which it does best in the trial. */
    void addPeer(Peer peer) throws Exception {
        BestPool pool = new BestPool(pools);
        Guard guard = peer.open(server, pool);
        peers.add(guard);
        load(peer.table, guard, Map.of(peer.keyColumn, "new_key"));
        BestPool.Choice best = pool.choose(trial, peer.title, guard.calledBy(CALLERS));
        participants.add(new Participant(best.name(), guard, peer.table, stored + best.operations()));
    }

    private long rowsAfter(List<ContenderResult> results) {
        return stored
                + results.stream().mapToLong(ContenderResult::totalOperations).sum();
    }

    private void load(String table, Guard guard, Map<String, String> changed) throws Exception {
        RowCopier copies = new RowCopier(server, table, guard);
        copies.insert(0, stored, changed);
        server.analyze(table);
        if (stored > 0) {
            copies.expectReplay(guard, stored - 1);
        }
    }

    /** Compares Semel with every peer under load, and then with the first for a single caller. */
    void compare(Contest contest, Contest singleCallerContest, Comparisons comparisons) throws Exception {
        List<ContenderResult> crowd = run(contest, participants, CALLERS);
        for (ContenderResult peer : crowd.subList(1, crowd.size())) {
            comparisons.add(server.name() + ", " + CALLERS + " callers", crowd.get(0), peer);
        }
        List<ContenderResult> lone =
                run(singleCallerContest, participants.stream().limit(2).toList(), 1);
        comparisons.add(server.name() + ", 1 caller", lone.get(0), lone.get(lone.size() - 1));
        for (int i = 0; i < participants.size(); i++) {
            long calls = crowd.get(i).totalOperations()
                    + (i < lone.size() ? lone.get(i).totalOperations() : 0);
            server.expectRows(participants.get(i).table(), participants.get(i).rows() + calls);
        }
    }

    private static List<ContenderResult> run(Contest contest, List<Participant> participants, int callers)
            throws Exception {
        return contest.run(participants.stream()
                .map(participant ->
                        new Contender(participant.name(), participant.guard().calledBy(callers)))
                .toList());
    }

    @Override
    public void close() {
        peers.forEach(Guard::close);
        semel.close();
        store.close();
    }
}
