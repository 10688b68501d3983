package dev.semel.shop;

import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.State;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Starts checkouts, and says which are waiting for the bank. */
@Service
public class Payments {
    private final Orders orders;
    private final Checkout checkout;
    private final Semel semel;

    Payments(Orders orders, Checkout checkout, Semel semel) {
        this.orders = orders;
        this.checkout = checkout;
        this.semel = semel;
    }

    /** Bills an order that is still open. One commit does both, so no billed order is without its checkout. */
    @Transactional
    public void begin(Order order) {
        if (orders.bill(order)) {
            checkout.complete(orders.find(order.id()).orElseThrow());
        }
    }

    /** The orders whose charge is in doubt, up to 1,000 of them. */
    public Set<Long> inDoubt() {
        return semel.records().list(State.IN_DOUBT, null, 1000).items().stream()
                .filter(record -> record.operation().equals(Checkout.OPERATION))
                .map(RecordInfo::key)
                .map(Long::valueOf)
                .collect(Collectors.toSet());
    }
}
