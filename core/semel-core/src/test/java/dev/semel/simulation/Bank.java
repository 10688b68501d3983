package dev.semel.simulation;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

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
    private final boolean honoursKeys;
    private final Map<Effect, Charge> sinceExpiry = new HashMap<>();
    private final Map<String, String> byDownstreamKey = new HashMap<>();
    private final Set<Charge> ledger = new HashSet<>();
    private int inFlight;

    Bank(EventLoop loop, Plan plan) {
        this.loop = loop;
        this.honoursKeys = plan.policy() == Plan.Policy.RERUN;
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
            boolean known = honoursKeys && byDownstreamKey.containsKey(downstreamKey);
            reply.accept(known ? byDownstreamKey.get(downstreamKey) : book(new Effect(key, step), downstreamKey));
        });
    }

    Optional<String> lookUp(String downstreamKey) {
        return Optional.ofNullable(byDownstreamKey.get(downstreamKey));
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
            if (effect.key().equals(key) && !honoursKeys) {
                byDownstreamKey.remove(charge.downstreamKey());
            }
        });
        sinceExpiry.keySet().removeIf(effect -> effect.key().equals(key));
    }

    private String book(Effect effect, String downstreamKey) {
        Charge charge = new Charge(downstreamKey, (loop.chance(0.15) ? "declined-" : "paid-") + ledger.size());
        loop.log("the bank books " + charge.receipt() + " for " + effect.key() + " " + effect.step());
        loop.require(sinceExpiry.put(effect, charge) == null, "The effect happens twice (" + effect.key() + ")");
        ledger.add(charge);
        byDownstreamKey.put(downstreamKey, charge.receipt());
        return charge.receipt();
    }
}
