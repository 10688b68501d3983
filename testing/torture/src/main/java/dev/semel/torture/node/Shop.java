package dev.semel.torture.node;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.TransactionalOperation;
import dev.semel.TransactionalWork;
import dev.semel.jdbc.JdbcStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import javax.sql.DataSource;

/** The {@code transactional} scenario: each order is a row. Some work writes its row and then rejects, or fails. */
final class Shop implements Service {
    private static final int MAX_BATCH_SIZE = 50;

    /** What the orders' transaction writes. */
    interface Writes {
        void write(Connection connection, List<Effects.Row> rows) throws SQLException;
    }

    static final class Mishap extends RuntimeException {
        Mishap() {
            super("the work failed after its writes", null, false, false);
        }
    }

    private final boolean isProtected;
    private final boolean cancels;
    private final DataSource database;
    private final Writes writes;
    private final TransactionalOperation<String> place;
    private final TransactionalOperation<String> placeOptimistically;
    private final Executor workers = Executors.newFixedThreadPool(5);
    private final Executor batcher = Executors.newSingleThreadExecutor();
    private final BlockingQueue<Request> unbatched = new LinkedBlockingQueue<>();

    Shop(Setup setup, Semel semel, JdbcStore store, Writes writes) {
        this.isProtected = setup.usesSemel();
        this.cancels = setup.isProtected();
        this.database = store.dataSource();
        this.writes = writes;
        var definition = semel.transactional("place", Codec.string()).rejects(Declined.class, Declined::new);
        this.place = definition.build();
        this.placeOptimistically = definition.optimistic(true).build();
    }

    @Override
    public void accept(Request request) {
        if (request.action() == Action.CANCEL) {
            Call call = request.bareCall();
            workers.execute(
                    () -> request.answer(Answer.ofCancel(() -> cancels ? place.cancel(call) : place.status(call))));
        } else if (isProtected && request.kind() == OrderKind.BATCH) {
            unbatched.add(request);
            batcher.execute(this::placeBatch);
        } else {
            workers.execute(() -> request.answer(placeOne(request)));
        }
    }

    private Answer placeOne(Request request) {
        TransactionalWork<String, SQLException> work = connection -> {
            String receipt = insert(connection, List.of(request)).get(0);
            if (ThreadLocalRandom.current().nextInt(10) == 0) {
                // Semel cannot tell what follows a savepoint, so a claim that it had postponed is written here.
                connection.setSavepoint();
            }
            if (ThreadLocalRandom.current().nextInt(30) == 0) {
                throw new Declined(request.order() + "/" + receipt);
            }
            return receipt;
        };
        if (!isProtected) {
            return inTransaction(connection -> Answer.done(work.run(connection)));
        }
        return request.kind() == OrderKind.JOINED
                ? inTransaction(connection -> Answer.of(place.tryRun(connection, request.call(), work)))
                : Answer.of(inOwnTransaction().tryRun(request.call(), work));
    }

    /** Chosen for each request, so that calls that look first race with duplicates that do not. */
    private TransactionalOperation<String> inOwnTransaction() {
        return ThreadLocalRandom.current().nextBoolean() ? place : placeOptimistically;
    }

    /** Commits whatever the answer, since Semel must have taken back the writes of work that did not return. */
    private Answer inTransaction(TransactionalWork<Answer, SQLException> work) {
        try (Connection connection = database.getConnection()) {
            connection.setAutoCommit(false);
            try {
                Answer answer = work.run(connection);
                connection.commit();
                return answer;
            } catch (SQLException | Declined | Mishap e) {
                connection.rollback();
                throw e;
            }
        } catch (SQLException | Declined | Mishap e) {
            return Answer.of(e);
        }
    }

    private void placeBatch() {
        List<Request> batch = new ArrayList<>();
        if (unbatched.drainTo(batch, MAX_BATCH_SIZE) == 0) {
            return;
        }
        try {
            List<Outcome<String>> outcomes = place.runBatch(batch, Request::call, this::insert);
            for (int i = 0; i < batch.size(); i++) {
                batch.get(i).answer(Answer.of(outcomes.get(i)));
            }
        } catch (SQLException | RuntimeException e) {
            batch.forEach(request -> request.answer(Answer.of(e)));
        }
    }

    private List<String> insert(Connection connection, List<Request> requests) throws SQLException {
        List<Effects.Row> rows = requests.stream()
                .map(request -> Effects.Row.fresh(request.order(), 0))
                .toList();
        writes.write(connection, rows);
        if (ThreadLocalRandom.current().nextInt(100) == 0) {
            throw new Mishap();
        }
        return rows.stream().map(row -> "" + row.receipt()).toList();
    }
}
