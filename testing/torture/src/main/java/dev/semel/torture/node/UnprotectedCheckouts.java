package dev.semel.torture.node;

import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** The steps of {@link Checkouts} at the bank, without Semel: nobody finishes an order that fails halfway. */
final class UnprotectedCheckouts implements Service {
    private final RemoteBank bank;
    private final Executor callers = Executors.newFixedThreadPool(8);

    UnprotectedCheckouts(RemoteBank bank) {
        this.bank = bank;
    }

    @Override
    public void accept(Request request) {
        callers.execute(() -> {
            try {
                request.answer(checkOut(request));
            } catch (RemoteBank.Busy | RemoteBank.NoAnswer e) {
                request.answer(Answer.failure(Answer.Status.IN_DOUBT, e));
            }
        });
    }

    private Answer checkOut(Request request) {
        send(request, Leg.REDEEM);
        try {
            return Answer.done(send(request, Leg.CHARGE));
        } catch (Declined declined) {
            send(request, Leg.REISSUE);
            return Answer.of(declined);
        }
    }

    private String send(Request request, Leg leg) {
        return RemoteBank.await(
                bank.charge(request, leg.number, UUID.randomUUID().toString()));
    }
}
