package dev.semel.bench.ids;

import static dev.semel.bench.ids.Generator.COSID_SEGMENTS;
import static dev.semel.bench.ids.Generator.COSID_SNOWFLAKE;
import static dev.semel.bench.ids.Generator.HUTOOL_SNOWFLAKE;
import static dev.semel.bench.ids.Generator.JUG_COUNTING;
import static dev.semel.bench.ids.Generator.JUG_RANDOM;
import static dev.semel.bench.ids.Generator.SEQUENCE;
import static dev.semel.bench.ids.Generator.SNOWFLAKE;
import static dev.semel.bench.ids.Generator.SNOWFLAKE_TWO_SLOTS;
import static dev.semel.bench.ids.Generator.V7;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Each family of IDs against its best-known peers, under JMH. */
public final class IdsBenchmark implements Benchmark {

    /** Twelve bits of sequence in each millisecond. */
    private static final long SNOWFLAKE_LIMIT = 4_096_000;

    /** @param baseline null to compare the subject with {@link #SNOWFLAKE_LIMIT} */
    private record Row(
            int threads, Generator subject, @Nullable Generator baseline) {}

    private record Participant(int threads, Generator generator) {
        Contender contender() {
            return new Contender(generator.label() + " x" + threads, new ForkedJmhLoad(generator, threads));
        }
    }

    private static final List<Row> ROWS = Stream.of(
                    rows(SEQUENCE, COSID_SEGMENTS),
                    rows(V7, JUG_COUNTING),
                    rows(V7, JUG_RANDOM),
                    rows(SNOWFLAKE, null),
                    rows(SNOWFLAKE_TWO_SLOTS, null),
                    rows(SNOWFLAKE, COSID_SNOWFLAKE),
                    rows(SNOWFLAKE, HUTOOL_SNOWFLAKE))
            .flatMap(List::stream)
            .toList();

    private static final Option ROUNDS = new Option("rounds", 5, 1, 1_000);
    private static final Option TURN_MILLIS = new Option("turn-millis", 500, 10, 600_000);
    private static final Option FIRST_ROWS = new Option("rows", ROWS.size(), 1, ROWS.size());

    @Override
    public String name() {
        return "ids";
    }

    @Override
    public String description() {
        return "sequences, UUIDv7 and Snowflake against CosId, JUG and Hutool, under JMH";
    }

    @Override
    public List<Option> options() {
        return List.of(ROUNDS, TURN_MILLIS, FIRST_ROWS);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        List<Row> rows = ROWS.subList(0, (int) FIRST_ROWS.in(settings));
        List<Participant> participants = rows.stream()
                .flatMap(row -> Stream.concat(Stream.of(row.subject()), Stream.ofNullable(row.baseline()))
                        .map(generator -> new Participant(row.threads(), generator)))
                .distinct()
                .toList();
        Contest contest = new Contest(0, (int) ROUNDS.in(settings), Duration.ofMillis(TURN_MILLIS.in(settings)));
        List<ContenderResult> results =
                contest.run(participants.stream().map(Participant::contender).toList());

        Report report =
                new Report("Threads", "Subject", "A second", "p99, ns", "Against", "A second", "p99, ns", "Ratio");
        for (Row row : rows) {
            ContenderResult subject = results.get(participants.indexOf(new Participant(row.threads(), row.subject())));
            Stream<String> against = Stream.of("one slot's limit", whole(SNOWFLAKE_LIMIT), "");
            double rate = SNOWFLAKE_LIMIT;
            if (row.baseline() != null) {
                ContenderResult baseline =
                        results.get(participants.indexOf(new Participant(row.threads(), row.baseline())));
                against = cells(row.baseline(), baseline);
                rate = baseline.perSecond().median();
            }
            report.row(
                    Stream.of(Stream.of("" + row.threads()), cells(row.subject(), subject), against)
                            .flatMap(cells -> cells)
                            .toList(),
                    subject.perSecond().median() / rate);
        }
        report.note(contest.method());
        report.note("Each turn is a JMH fork that first warms up for as long again. A p99 includes reading the clock.");
        report.note(
                "Both kinds of segment hold " + whole(Generator.STEP)
                        + " numbers, from a memory store's counter. That size is fixed here; by default Semel's grow to it with demand.");
        report.note(
                "Semel's numbers rise within each thread, which takes up to 1,024 at a time. CosId's threads share one counter, so its numbers rise across them.");
        report.note("Semel's UUIDs rise, and each has new secure random bits. JUG's counting generator draws once a"
                + " millisecond and then adds 1; its random one draws for each UUID and does not rise.");
        return report;
    }

    private static List<Row> rows(Generator subject, @Nullable Generator baseline) {
        return List.of(new Row(2, subject, baseline), new Row(1, subject, baseline));
    }

    private static Stream<String> cells(Generator generator, ContenderResult result) {
        return Stream.of(generator.label(), result.perSecond().withSpread(), whole(result.p99Millis() * 1e6));
    }

    private static String whole(double number) {
        return String.format(Locale.ROOT, "%,.0f", number);
    }
}
