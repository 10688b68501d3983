package dev.semel.shop;

import dev.semel.RefusedException;
import dev.semel.shop.bank.Bank;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Service;

/**
 * Collects the payment for billed orders. The charge and the transition each happen once however often they are tried,
 * so the way to recover from any failure, a crash between the two included, is to try both again.
 */
@Service
class PaymentCollector {
    private static final Logger log = LoggerFactory.getLogger(PaymentCollector.class);

    private final Orders orders;
    private final Payments payments;

    PaymentCollector(Orders orders, Payments payments) {
        this.orders = orders;
        this.payments = payments;
    }

    void collect(Order order) {
        try {
            String receipt = payments.charge(order.id(), order.cents());
            if (orders.markPaid(order, receipt)) {
                log.info("Order {} is paid, with receipt {}", order.id(), receipt);
            }
        } catch (Bank.NoResponse | RefusedException notYet) {
            log.debug("Order {} still awaits its payment: {}", order.id(), notYet.getMessage());
        }
    }

    /** Every node may run this at once. */
    @Scheduled(fixedDelayString = "1s")
    void collectOutstanding() {
        orders.awaitingPayment().forEach(this::collect);
    }
}
