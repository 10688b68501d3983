package dev.semel.shop;

import dev.semel.Step;
import dev.semel.shop.bank.Bank;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.Idempotent;
import org.springframework.stereotype.Service;

/** Takes a billed order to its end. Any node finishes it, whether or not the customer comes back. */
@Service
public class Checkout {
    static final String OPERATION = "checkout";

    private final Orders orders;
    private final Stock stock;
    private final Bank bank;
    private final Step.Database<Boolean> reserve;
    private final Step.Database<Boolean> release;
    private final Step.Outside<String> charge;
    private final Step.Outside<String> refund;
    private final Step.Database<Boolean> markPaid;

    Checkout(
            Orders orders,
            Stock stock,
            Bank bank,
            Step.Database<Boolean> reserve,
            Step.Database<Boolean> release,
            Step.Outside<String> charge,
            Step.Outside<String> refund,
            Step.Database<Boolean> markPaid) {
        this.orders = orders;
        this.stock = stock;
        this.bank = bank;
        this.reserve = reserve;
        this.release = release;
        this.charge = charge;
        this.refund = refund;
        this.markPaid = markPaid;
    }

    /** It is void, so a call only stores the work, in the caller's transaction. The body runs after the commit. */
    @Idempotent(
            name = OPERATION,
            key = "#order.id",
            caller = "'shop'",
            durable = true,
            steps = {"reserve", "release", "charge", "refund", "markPaid"},
            rejections = Bank.Declined.class,
            lease = "5s")
    public void complete(Order order) {
        boolean reserved = CurrentCall.run(reserve, connection -> {
            boolean taken = stock.take(order);
            if (!taken) {
                orders.end(order, Order.State.SOLD_OUT);
            }
            return taken;
        });
        if (!reserved) {
            return;
        }
        CurrentCall.onUndo(release, connection -> {
            stock.putBack(order);
            return orders.end(order, Order.State.DECLINED);
        });

        String receipt = CurrentCall.run(
                charge, attempt -> bank.charge(attempt.downstreamKey(), "Order " + order.id(), order.cents()));
        // Nothing later is rejected, so only an operator's undo comes to this.
        CurrentCall.onUndo(
                refund, attempt -> bank.refund(attempt.downstreamKey(), "Refund " + order.id(), order.cents()));

        CurrentCall.run(markPaid, connection -> orders.markPaid(order, receipt));
    }
}
