package dev.semel.bench.peers;

import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.SqlServer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** A peer's pool, whose size a trial chooses. */
public final class BestPool extends DelegatingDataSource {
    public static final List<Integer> SIZES = List.of(8, 16, 32, 64);

    /**
     * What a trial found.
     *
     * @param name the peer's name, with the size of its pool
     * @param operations how many the trial made in all
     */
    public record Choice(String name, long operations) {}

    private final List<DataSource> candidates;

    /** Chooses among pools from {@link #candidatesOn}, which several peers may share. */
    public BestPool(List<DataSource> candidates) {
        super(candidates.get(0));
        this.candidates = candidates;
    }

    public static List<DataSource> candidatesOn(SqlServer server) {
        return SIZES.stream().<DataSource>map(server::pool).toList();
    }

    /** Runs a load, which uses this pool, on each size, and keeps the fastest. */
    public Choice choose(Contest trial, String peer, Contender.Load load) throws Exception {
        List<Contender> setups = new ArrayList<>();
        for (int i = 0; i < candidates.size(); i++) {
            DataSource candidate = candidates.get(i);
            setups.add(new Contender(peer + ", pool of " + SIZES.get(i), length -> {
                setTargetDataSource(candidate);
                return load.run(length);
            }));
        }
        List<ContenderResult> results = trial.run(setups);
        ContenderResult best = Collections.max(
                results, Comparator.comparingDouble(result -> result.perSecond().median()));
        setTargetDataSource(candidates.get(results.indexOf(best)));
        return new Choice(
                best.name(),
                results.stream().mapToLong(ContenderResult::totalOperations).sum());
    }
}
