package dev.semel.simulation;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Where the effects happen, and the judge of "at most once". It honours downstream keys only under the rerun policy,
 * which needs that. Otherwise it charges for every request that reaches it.
 */
final class Bank {
    /** A request arrives within the settle delay or never, which is what makes "it did not happen" final. */
    private static final Duration LONGEST_FLIGHT = Plan.SETTLE.minusMillis(20);

    /** Thrown for a charge that the bank declined, which is as final as one that it took. */
    static final class Declined extends Exception {
        Declined(String receipt) {
            super(receipt, null, false, false);
        }
    }

    private record Effect(String key, String step) {}

    private record Charge(String downstreamKey, String receipt) {}

    private final EventLoop loop;
    private final Predicate<String> honoursKeys;
    private final Predicate<String> mayDecline;
    private final BiConsumer<String, String> witness;
    private final Set<Effect> settledElsewhere = new HashSet<>();
    private final Map<Effect, Charge> sinceExpiry = new HashMap<>();
    private final Map<String, String> byDownstreamKey = new HashMap<>();
    private final Set<Charge> ledger = new HashSet<>();
    private int inFlight;

    /** The predicates are given a step. The witness is given the key and the step of each effect. */
    Bank(
            EventLoop loop,
            Predicate<String> honoursKeys,
            Predicate<String> mayDecline,
            BiConsumer<String, String> witness) {
        this.loop = loop;
        this.honoursKeys = honoursKeys;
        this.mayDecline = mayDecline;
        this.witness = witness;
    }

    static boolean isDecline(String receipt) {
        return receipt.startsWith("declined");
    }

    /** Sends a request, which arrives within the leeway. */
    void charge(String key, String step, String downstreamKey, Duration leeway, Consumer<String> reply) {
        inFlight++;
        Duration flight = loop.upTo(loop.chance(0.3) ? LONGEST_FLIGHT : Duration.ofMillis(5));
        loop.after(flight.compareTo(leeway) < 0 ? flight : leeway, loop.world, () -> {
            inFlight--;
            if (settledElsewhere.contains(new Effect(key, step))) {
                reply.accept(loop.oneOf(List.of("paid-in-vain", "declined-in-vain")));
                return;
            }
            boolean known = honoursKeys.test(step) && byDownstreamKey.containsKey(downstreamKey);
            reply.accept(known ? byDownstreamKey.get(downstreamKey) : book(new Effect(key, step), downstreamKey));
        });
    }

    Optional<String> lookUp(String downstreamKey) {
        return Optional.ofNullable(byDownstreamKey.get(downstreamKey));
    }

    /** Returns the receipt of a step, if it has had its effect. */
    Optional<String> receipt(String key, String step) {
        return Optional.ofNullable(sinceExpiry.get(new Effect(key, step))).map(Charge::receipt);
    }

    boolean hasEffectFor(String key) {
        return sinceExpiry.keySet().stream().anyMatch(effect -> effect.key().equals(key));
    }

    /** The step was settled without a request, as when a customer pays at the counter. No request counts any more. */
    void settleElsewhere(String key, String step, String receipt) {
        settledElsewhere.add(new Effect(key, step));
        sinceExpiry.put(new Effect(key, step), new Charge("", receipt));
    }

    boolean isIdle() {
        return inFlight == 0;
    }

    boolean issued(String downstreamKey, String receipt) {
        return ledger.contains(new Charge(downstreamKey, receipt));
    }

    /** The key's record has expired, so it may take effect once more. */
    void expired(String key) {
        sinceExpiry.forEach((effect, charge) -> {
            if (effect.key().equals(key) && !honoursKeys.test(effect.step())) {
                byDownstreamKey.remove(charge.downstreamKey());
            }
        });
        sinceExpiry.keySet().removeIf(effect -> effect.key().equals(key));
    }

    private String book(Effect effect, String downstreamKey) {
        Charge charge = new Charge(
                downstreamKey,
                (mayDecline.test(effect.step()) && loop.chance(0.15) ? "declined-" : "paid-") + ledger.size());
        loop.log("the bank books " + charge.receipt() + " for " + effect.key() + " " + effect.step());
        loop.require(sinceExpiry.put(effect, charge) == null, "The effect happens twice (" + effect.key() + ")");
        ledger.add(charge);
        byDownstreamKey.put(downstreamKey, charge.receipt());
        witness.accept(effect.key(), effect.step());
        return charge.receipt();
    }
}
