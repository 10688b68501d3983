package dev.semel.torture.node;

import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.Step;
import dev.semel.SteppedOperation;
import dev.semel.Steps;
import dev.semel.jdbc.JdbcStore;
import dev.semel.store.Store;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** The {@code leased} scenario: each order is a charge at the bank, or a checkout of several steps. */
final class Payments implements Service {
    private final RemoteBank bank;
    private final boolean sql;
    private final Map<OrderKind, Operation<String>> operations = new EnumMap<>(OrderKind.class);
    private final Step.Outside<String> charge;
    private final Step.Outside<String> tip = Step.outside("tip", Codec.string()).whenInDoubt(Doubt.rerun());
    private final Step.Database<String> book = Step.database("book", Codec.string());
    private final SteppedOperation<String> checkout;
    private final Executor checkouts = Executors.newFixedThreadPool(32);

    Payments(Semel semel, Store store, RemoteBank bank) {
        this.bank = bank;
        this.sql = store instanceof JdbcStore;
        Doubt<String> ask = Doubt.askAsync(bank::find, Timing.SETTLE);
        for (OrderKind kind : List.of(OrderKind.ASK, OrderKind.ASK_HONOURED, OrderKind.RERUN)) {
            operations.put(
                    kind,
                    semel.operation(kind.label(), Codec.string())
                            .rejects(Declined.class, Declined::new)
                            .harmless(RemoteBank.Busy.class)
                            .whenInDoubt(kind == OrderKind.RERUN ? Doubt.rerun() : ask)
                            .build());
        }
        charge = Step.outside("charge", Codec.string()).whenInDoubt(ask);
        checkout = semel.stepped(OrderKind.STEPS.label(), Codec.string())
                .rejects(Declined.class, Declined::new)
                .harmless(RemoteBank.Busy.class)
                .steps(sql ? new Step<?>[] {charge, tip, book} : new Step<?>[] {charge, tip})
                .build();
    }

    @Override
    public void accept(Request request) {
        if (request.kind() == OrderKind.STEPS) {
            checkouts.execute(() ->
                    request.answer(Answer.of(checkout.tryRun(request.call(), steps -> checkOut(request, steps)))));
        } else {
            Objects.requireNonNull(operations.get(request.kind()))
                    .runAsync(
                            request.call(),
                            attempt -> bank.charge(request, 0, attempt.downstreamKey()),
                            Operation.inline())
                    .whenComplete((outcome, thrown) ->
                            request.answer(thrown == null ? Answer.of(outcome) : Answer.of(thrown)));
        }
    }

    private String checkOut(Request request, Steps steps) throws SQLException {
        String receipts = steps.run(charge, attempt -> await(bank.charge(request, 0, attempt.downstreamKey())));
        receipts += "+" + steps.run(tip, attempt -> await(bank.charge(request, 1, attempt.downstreamKey())));
        if (sql) {
            receipts += "+"
                    + steps.run(book, connection -> {
                        Effects.Row row = Effects.Row.fresh(request.order(), 2);
                        Effects.record(connection, List.of(row));
                        return "" + row.receipt();
                    });
        }
        return receipts;
    }

    private static String await(CompletableFuture<String> receipt) {
        try {
            return receipt.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
