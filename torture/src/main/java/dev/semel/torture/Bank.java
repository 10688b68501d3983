package dev.semel.torture;

import dev.semel.torture.node.BankReply;
import dev.semel.torture.node.BankReply.Verdict;
import dev.semel.torture.node.Timing;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * The downstream system, which writes each charge into the ledger. It declines by chance, so a rejection that Semel
 * forgot would come back as a charge. Until it is calmed it also loses requests and replies, and is slow or busy.
 */
final class Bank {
    private static final long SLOWEST_MILLIS = Timing.SETTLE.toMillis() - 500;

    private final Loop loop;
    private final Ledger ledger;
    private final SplittableRandom random;
    private final Map<String, BankReply> decisions = new HashMap<>();
    private long lastNumber;
    private long expired;
    private boolean calm;

    Bank(Loop loop, Ledger ledger, SplittableRandom random) {
        this.loop = loop;
        this.ledger = ledger;
        this.random = random;
    }

    void charge(int orderNumber, int leg, String reference, long sentAt, Consumer<BankReply> reply) {
        Order order = ledger.orders.get(orderNumber);
        switch (calm ? -1 : random.nextInt(500)) {
            case 0 -> reply.accept(note(order, "lost a request", BankReply.SILENCE));
            case 1 -> {
                decide(order, leg, reference, sentAt);
                reply.accept(note(order, "lost its reply", BankReply.SILENCE));
            }
            case 2 ->
                loop.after(random.nextLong(SLOWEST_MILLIS), () -> reply.accept(decide(order, leg, reference, sentAt)));
            case 3 -> reply.accept(note(order, "was busy", BankReply.NOTHING));
            default -> reply.accept(decide(order, leg, reference, sentAt));
        }
    }

    /** Answers a resolver, truthfully. */
    BankReply find(int orderNumber, String reference) {
        Order order = ledger.orders.get(orderNumber);
        order.seenInDoubt = true;
        return note(order, "was asked, and found", decisions.getOrDefault(reference, BankReply.NOTHING));
    }

    void calm() {
        calm = true;
    }

    /** How many requests came too late to be acted on. */
    long expired() {
        return expired;
    }

    private BankReply decide(Order order, int leg, String reference, long sentAt) {
        if (order.kind.isHonoured(leg)) {
            BankReply earlier = decisions.get(reference);
            if (earlier != null) {
                order.seenInDoubt = true;
                return note(order, "repeated", earlier);
            }
        } else if (loop.now() - sentAt >= Timing.SETTLE.toMillis()) {
            // "Ask" requires that no request outlives the settle delay. On a busy machine only the bank can see to
            // that.
            expired++;
            return note(order, "refused an expired request", BankReply.NOTHING);
        }
        boolean declines = leg == 0 && random.nextInt(30) == 0;
        BankReply decision = new BankReply(declines ? Verdict.DECLINED : Verdict.CHARGED, ++lastNumber);
        decisions.put(reference, decision);
        if (!declines) {
            order.effects.add(new Order.Effect(leg, decision.number()));
        }
        return note(order, "decided", decision);
    }

    private BankReply note(Order order, String what, BankReply reply) {
        order.note(loop.now(), Order.NO_NODE, what, reply);
        return reply;
    }
}
