package dev.semel.torture.load;

import dev.semel.torture.harness.EventLoop;
import dev.semel.torture.ledger.Finding.Violation;
import dev.semel.torture.ledger.Ledger;
import dev.semel.torture.ledger.Order;
import dev.semel.torture.node.BankReply;
import dev.semel.torture.node.BankReply.Verdict;
import dev.semel.torture.node.Timing;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * The downstream system, which writes each charge into the ledger. It declines by chance, so a rejection that Semel
 * forgot would come back as a charge. Until its faults are stopped it also loses requests and replies, and is slow or
 * busy.
 *
 * <p>It reports a request that Semel should never have sent, even if no second charge results.
 */
public final class Bank {
    private static final long LEASE = Timing.LEASE.toMillis();
    private static final long SETTLE = Timing.SETTLE.toMillis();

    private record Charge(Order order, int leg, String reference, long sentAt) {
        boolean isHonoured() {
            return order.kind.isHonoured(leg);
        }
    }

    private final EventLoop loop;
    private final Ledger ledger;
    private final RandomGenerator random;
    private final Map<String, BankReply> decisions = new HashMap<>();

    /** When a resolver was last told that there is nothing under a reference. */
    private final Map<String, Long> deniedAt = new HashMap<>();

    /** The earliest time at which an unanswered request can have put its record in doubt. */
    private final Map<String, Long> doubtFrom = new HashMap<>();

    private long lastNumber;
    private long expired;
    private boolean faultsStopped;

    public Bank(EventLoop loop, Ledger ledger, RandomGenerator random) {
        this.loop = loop;
        this.ledger = ledger;
        this.random = random;
    }

    void charge(int orderNumber, int leg, String reference, long sentAt, Consumer<BankReply> reply) {
        Order order = ledger.orders.get(orderNumber);
        Charge charge = new Charge(order, leg, reference, sentAt);
        if (sentAt > order.recordedBy) {
            order.addFinding(
                    Violation.DOUBLED, "its work ran for a request that was sent after its record was complete");
        }
        boolean late = isExpired(charge);
        if (!late
                && !charge.isHonoured()
                && loop.now() < doubtFrom.getOrDefault(reference, 0L) + SETTLE - EventLoop.CLOCK_TOLERANCE_MILLIS) {
            order.addFinding(Violation.DOUBLED, "its work ran again before the settle delay was over");
        }
        switch (faultsStopped || late ? -1 : random.nextInt(500)) {
            case 0 -> {
                doubtFrom.put(reference, Math.min(loop.now(), sentAt + LEASE));
                reply.accept(note(order, "lost a request", BankReply.SILENCE));
            }
            case 1 -> {
                decide(charge);
                reply.accept(note(order, "lost its reply", BankReply.SILENCE));
            }
            case 2 -> {
                doubtFrom.put(reference, sentAt + LEASE);
                loop.after(random.nextLong(SETTLE), () -> reply.accept(decide(charge)));
            }
            case 3 -> reply.accept(note(order, "was busy", BankReply.NOTHING));
            default -> reply.accept(decide(charge));
        }
    }

    /** Answers a resolver, truthfully. */
    BankReply find(int orderNumber, String reference) {
        Order order = ledger.orders.get(orderNumber);
        order.seenInDoubt = true;
        if (!decisions.containsKey(reference)) {
            deniedAt.put(reference, loop.now());
        }
        return note(order, "was asked, and found", decisions.getOrDefault(reference, BankReply.NOTHING));
    }

    public void stopFaults() {
        faultsStopped = true;
    }

    /** How many requests came too late to be acted on. */
    public long expired() {
        return expired;
    }

    /**
     * The stated limit of "ask": a request outlived lease plus settle, and a resolver has since been told that there is
     * no charge.
     */
    private boolean isExpired(Charge charge) {
        return !charge.isHonoured()
                && deniedAt.getOrDefault(charge.reference, 0L)
                        >= charge.sentAt + LEASE + SETTLE - EventLoop.CLOCK_TOLERANCE_MILLIS;
    }

    private BankReply decide(Charge charge) {
        Order order = charge.order;
        if (isExpired(charge)) {
            expired++;
            return note(order, "refused an expired request", BankReply.NOTHING);
        }
        BankReply earlier = decisions.get(charge.reference);
        if (earlier != null) {
            if (charge.isHonoured()) {
                order.seenInDoubt = true;
                return note(order, "repeated", earlier);
            }
            order.addFinding(Violation.DOUBLED, "the bank had to decide twice");
        }
        boolean declines = charge.leg == 0 && random.nextInt(order.kind.isCheckout() ? 8 : 30) == 0;
        BankReply decision = new BankReply(declines ? Verdict.DECLINED : Verdict.CHARGED, ++lastNumber);
        decisions.put(charge.reference, decision);
        if (declines) {
            order.declines.add("" + decision.number());
        } else {
            order.effects.add(new Order.Effect(charge.leg, decision.number()));
        }
        return note(order, "decided", decision);
    }

    private BankReply note(Order order, String what, BankReply reply) {
        order.note(loop.now(), Order.NO_NODE, what, reply);
        return reply;
    }
}
