package dev.semel.torture.node;

import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.DurableOperation;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.Semel;
import dev.semel.Step;
import dev.semel.Steps;
import dev.semel.Work;
import dev.semel.jdbc.JdbcStore;
import dev.semel.store.Store;
import dev.semel.torture.node.Answer.Status;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The {@code durable} scenario. Each order reserves stock, redeems a voucher, charges a card and is marked paid. A declined
 * card undoes the first two. Without SQL, there are only the steps at the bank.
 */
final class Checkouts implements Service {
    private final RemoteBank bank;
    private final @Nullable DataSource database;
    private final Step.Database<String> reserve = Step.database("reserve", Codec.string());
    private final Step.Database<String> release = Step.database("release", Codec.string());
    private final Step.Database<String> markPaid = Step.database("mark-paid", Codec.string());
    private final Step.Outside<String> redeem;
    private final Step.Outside<String> reissue;
    private final Step.Outside<String> charge;
    private final DurableOperation<String, String> checkout;
    private final Executor callers = Executors.newFixedThreadPool(8);

    Checkouts(Semel semel, Store store, RemoteBank bank) {
        this.bank = bank;
        this.database = store instanceof JdbcStore sql ? sql.dataSource() : null;
        Doubt<String> ask = Doubt.askAsync(bank::find, Timing.SETTLE);
        redeem = Step.outside("redeem", Codec.string()).whenInDoubt(ask);
        reissue = Step.outside("reissue", Codec.string()).whenInDoubt(ask);
        charge = Step.outside("charge", Codec.string()).whenInDoubt(ask);
        List<Step<?>> steps = new ArrayList<>(List.of(redeem, reissue, charge));
        if (database != null) {
            steps.addAll(List.of(reserve, release, markPaid));
        }
        checkout = semel.durable("checkout", Codec.string(), Codec.string())
                .steps(steps.toArray(Step<?>[]::new))
                .rejects(Declined.class, Declined::new)
                .harmless(RemoteBank.Busy.class)
                .backOff(Timing.FIRST_PAUSE, Timing.MAX_PAUSE)
                .waitFor(Duration.ofMillis(200))
                .build((input, run) -> checkOut(Integer.parseInt(input), run));
    }

    @Override
    public void accept(Request request) {
        callers.execute(() -> request.answer(request.action() == Action.STATUS ? status(request) : place(request)));
    }

    private String checkOut(int order, Steps steps) throws SQLException {
        if (database != null) {
            String reservation = steps.run(reserve, connection -> write(connection, row(order, Leg.RESERVE)));
            Effects.Row released = new Effects.Row(order, Leg.RELEASE.number, Long.parseLong(reservation));
            steps.onUndo(release, connection -> write(connection, released));
        }
        steps.run(redeem, atBank(order, Leg.REDEEM, System.currentTimeMillis()));
        AtomicLong undoBegunAt = new AtomicLong();
        steps.onUndo(
                reissue,
                attempt -> atBank(order, Leg.REISSUE, undoBegunAt.get()).run(attempt));
        String receipt;
        try {
            receipt = steps.run(charge, atBank(order, Leg.CHARGE, System.currentTimeMillis()));
        } finally {
            undoBegunAt.set(System.currentTimeMillis());
        }
        if (database != null) {
            steps.run(markPaid, connection -> write(connection, row(order, Leg.MARK_PAID)));
        }
        return receipt;
    }

    /** @param begunAt when the step began, from which the bank counts lease plus settle */
    private Work<String, RuntimeException> atBank(int order, Leg leg, long begunAt) {
        return attempt -> RemoteBank.await(bank.charge(order, leg.number, attempt.downstreamKey(), begunAt));
    }

    private Answer place(Request request) {
        try {
            return switch (request.kind()) {
                case RUN -> {
                    Outcome<String> outcome = checkout.tryRun(request.bareCall(), "" + request.order());
                    yield outcome instanceof Outcome.Refused<String> refused
                            ? refusal(refused.exception())
                            : Answer.of(outcome);
                }
                case SUBMIT -> {
                    checkout.submit(request.bareCall(), "" + request.order());
                    yield Answer.ACCEPTED;
                }
                default -> submitInTransaction(request);
            };
        } catch (RefusedException e) {
            return refusal(e);
        }
    }

    /** Whatever fails before the commit has been rolled back. Once the commit has begun, a failure says nothing. */
    private Answer submitInTransaction(Request request) {
        Status ifItFails = Status.NOT_ACCEPTED;
        try (Connection connection = Objects.requireNonNull(database).getConnection()) {
            connection.setAutoCommit(false);
            try {
                Effects.record(connection, List.of(row(request.order(), Leg.PLACE)));
                checkout.submit(connection, request.bareCall(), "" + request.order());
                if (ThreadLocalRandom.current().nextInt(5) == 0) {
                    throw new Shop.Mishap();
                }
            } catch (SQLException | RuntimeException e) {
                connection.rollback();
                throw e;
            }
            ifItFails = Status.IN_DOUBT;
            connection.commit();
            return Answer.ACCEPTED;
        } catch (SQLException | RuntimeException e) {
            return Answer.failure(ifItFails, e);
        }
    }

    private Answer status(Request request) {
        return Answer.ofStatus(() -> checkout.status(request.bareCall()));
    }

    private static Answer refusal(RefusedException refusal) {
        return switch (refusal.reason()) {
            case WORK_CONTINUES -> Answer.ACCEPTED;
            case IN_DOUBT -> Answer.failure(Status.IN_DOUBT, refusal);
            case STORE_UNAVAILABLE, OVERLOADED -> Answer.failure(Status.NOT_ACCEPTED, refusal);
            default -> Answer.failure(Status.WRONG, refusal);
        };
    }

    private static Effects.Row row(int order, Leg leg) {
        return Effects.Row.fresh(order, leg.number);
    }

    private static String write(Connection connection, Effects.Row row) throws SQLException {
        Effects.record(connection, List.of(row));
        if (ThreadLocalRandom.current().nextInt(100) == 0) {
            throw new Shop.Mishap();
        }
        return "" + row.receipt();
    }
}
