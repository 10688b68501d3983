package dev.semel.torture.node;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.DurableOperation;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.Status;
import dev.semel.Step;
import dev.semel.SteppedOperation;
import dev.semel.Steps;
import dev.semel.jdbc.JdbcStore;
import dev.semel.store.Store;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** The {@code leased} scenario, and part of {@code cancel}: each order is a charge at the bank, or a checkout of several steps. */
final class Payments implements Service {
    private final RemoteBank bank;
    private final boolean sql;
    private final boolean cancels;
    private final Map<OrderKind, Operation<String>> operations = new EnumMap<>(OrderKind.class);
    private final Step.Outside<String> charge;
    private final Step.Outside<String> tip = Step.outside("tip", Codec.string()).whenInDoubt(Doubt.rerun());
    private final Step.Database<String> book = Step.database("book", Codec.string());
    private final SteppedOperation<String> checkout;
    private final DurableOperation<String, String> durable;
    private final Executor checkouts = Executors.newFixedThreadPool(32);

    Payments(Setup setup, Semel semel, Store store, RemoteBank bank) {
        this.cancels = setup.isProtected();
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
        durable = semel.durable(OrderKind.DURABLE_RERUN.label(), Codec.string(), Codec.string())
                .rejects(Declined.class, Declined::new)
                .harmless(RemoteBank.Busy.class)
                .steps(tip)
                .backOff(Timing.FIRST_PAUSE, Timing.MAX_PAUSE)
                .waitFor(Duration.ZERO)
                // No client sent an attempt in the background, so it has no time of sending.
                .build((order, steps) -> steps.run(
                        tip,
                        attempt ->
                                RemoteBank.await(bank.charge(Integer.parseInt(order), 0, attempt.downstreamKey(), 0))));
    }

    @Override
    public void accept(Request request) {
        if (request.action() == Action.CANCEL) {
            checkouts.execute(() -> request.answer(Answer.ofCancel(() -> cancel(request.kind(), request.bareCall()))));
        } else if (request.kind() == OrderKind.DURABLE_RERUN) {
            checkouts.execute(
                    () -> request.answer(Answer.of(durable.tryRun(request.bareCall(), "" + request.order()))));
        } else if (request.kind() == OrderKind.STEPS) {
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

    private Status<String> cancel(OrderKind kind, Call call) {
        return switch (kind) {
            case STEPS -> cancels ? checkout.cancel(call) : checkout.status(call);
            case DURABLE_RERUN -> cancels ? durable.cancel(call) : durable.status(call);
            default -> {
                Operation<String> operation = Objects.requireNonNull(operations.get(kind));
                yield cancels ? operation.cancel(call) : operation.status(call);
            }
        };
    }

    private String checkOut(Request request, Steps steps) throws SQLException {
        String receipts =
                steps.run(charge, attempt -> RemoteBank.await(bank.charge(request, 0, attempt.downstreamKey())));
        receipts += "+" + steps.run(tip, attempt -> RemoteBank.await(bank.charge(request, 1, attempt.downstreamKey())));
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
}
