package dev.semel.shop;

import dev.semel.Inquiry;
import dev.semel.Resolution;
import dev.semel.Resolver;
import dev.semel.shop.bank.Bank;
import org.springframework.stereotype.Component;

/** Semel asks this about a charge or refund that is in doubt. It only looks, and never charges. */
@Component
class BankResolver implements Resolver<String> {
    private final Bank bank;

    BankResolver(Bank bank) {
        this.bank = bank;
    }

    @Override
    public Resolution<String> ask(Inquiry inquiry) {
        try {
            return bank.lookUp(inquiry.downstreamKey())
                    .map(Resolution::happened)
                    .orElse(Resolution.notHappened());
        } catch (Bank.NoResponse stillSilent) {
            return Resolution.unknown();
        }
    }
}
