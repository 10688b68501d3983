package dev.semel.shop;

import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.shop.bank.Bank;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.Idempotent;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.stereotype.Service;

/** The shop's one effect outside its database. */
@Service
public class Payments {
    private static final String OPERATION = "charge";

    private final Bank bank;
    private final Semel semel;

    Payments(Bank bank, Semel semel) {
        this.bank = bank;
        this.semel = semel;
    }

    /**
     * Charges for an order once, whoever asks and however often, and returns the receipt. If the bank's response is lost,
     * the call is in doubt until {@link BankResolver} has found out what happened.
     */
    @Idempotent(name = OPERATION, key = "#orderId", caller = "'shop'", resolver = "bankResolver")
    public String charge(long orderId, long cents) throws Bank.NoResponse {
        return bank.charge(CurrentCall.attempt().downstreamKey(), "Order " + orderId, cents);
    }

    /** The orders whose charge is in doubt, up to 1,000 of them. */
    public Set<Long> inDoubt() {
        return semel.records().list(State.IN_DOUBT, null, 1000).items().stream()
                .filter(record -> record.operation().equals(OPERATION))
                .map(RecordInfo::key)
                .map(Long::valueOf)
                .collect(Collectors.toSet());
    }
}
