package dev.semel.torture.node;

import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** {@link Payments} without Semel: every request goes to the bank, under a reference of its own. */
record UnprotectedPayments(RemoteBank bank) implements Service {

    @Override
    public void accept(Request request) {
        CompletableFuture<String> receipts = charge(request, 0);
        if (request.kind() == OrderKind.STEPS) {
            receipts = receipts.thenCompose(first -> charge(request, 1).thenApply(second -> first + "+" + second));
        }
        receipts.thenApply(Answer::done)
                .exceptionally(failure -> Answer.of(Objects.requireNonNullElse(failure.getCause(), failure)))
                .thenAccept(request::answer);
    }

    private CompletableFuture<String> charge(Request request, int leg) {
        return bank.charge(request, leg, UUID.randomUUID().toString());
    }
}
