package dev.semel.torture.node;

import dev.semel.Inquiry;
import dev.semel.Resolution;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** A node's client for the bank. */
final class RemoteBank {

    /** The bank refused the request, so it is harmless. */
    static final class Busy extends RuntimeException {
        Busy() {
            super("the bank is busy", null, false, false);
        }
    }

    /** The charge may or may not have been made. */
    static final class NoAnswer extends RuntimeException {
        NoAnswer() {
            super("the bank did not answer", null, false, false);
        }
    }

    private final ControlConnection control;
    private final AtomicLong calls = new AtomicLong();
    private final Map<Long, CompletableFuture<BankReply>> waiting = new ConcurrentHashMap<>();

    RemoteBank(ControlConnection control) {
        this.control = control;
    }

    /** Returns the receipt, or fails with {@link Declined}, {@link Busy} or {@link NoAnswer}. */
    CompletableFuture<String> charge(Request request, int leg, String reference) {
        return charge(request.order(), leg, reference, request.sentAt());
    }

    CompletableFuture<String> charge(int order, int leg, String reference, long sentAt) {
        return call("charge", order + " " + leg + " " + reference + " " + sentAt)
                .thenApply(reply -> switch (reply.verdict()) {
                    case CHARGED -> "" + reply.number();
                    case DECLINED -> throw new Declined("" + reply.number());
                    case NOTHING -> throw new Busy();
                    case SILENCE -> throw new NoAnswer();
                });
    }

    /** Waits for a charge, and throws what it failed with. */
    static String await(CompletableFuture<String> receipt) {
        try {
            return receipt.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    CompletableFuture<Resolution<String>> find(Inquiry inquiry) {
        return call("find", Request.orderOf(inquiry.key()) + " " + inquiry.downstreamKey())
                .thenApply(reply -> switch (reply.verdict()) {
                    case CHARGED -> Resolution.happened("" + reply.number());
                    case DECLINED -> Resolution.rejected(new Declined("" + reply.number()));
                    case NOTHING -> Resolution.notHappened();
                    case SILENCE -> Resolution.unknown();
                });
    }

    void replied(String[] words) {
        CompletableFuture<BankReply> reply = waiting.get(Long.parseLong(words[1]));
        if (reply != null) {
            reply.complete(new BankReply(BankReply.Verdict.valueOf(words[2]), Long.parseLong(words[3])));
        }
    }

    private CompletableFuture<BankReply> call(String verb, String arguments) {
        long call = calls.incrementAndGet();
        CompletableFuture<BankReply> reply = new CompletableFuture<>();
        waiting.put(call, reply);
        control.send(verb + " " + call + " " + arguments);
        return reply.completeOnTimeout(BankReply.SILENCE, Timing.BANK_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .whenComplete((any, failure) -> waiting.remove(call));
    }
}
