package dev.semel.torture.ledger;

import dev.semel.torture.node.Answer;
import dev.semel.torture.node.OrderKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToIntFunction;

/** The ledger of orders that race their cancels: each is carried out as in any scenario, or cancelled and has no effect. */
public final class CancelLedger extends EffectLedger {
    /** Each side must win this share of all races, and at least once among this many of one kind. */
    private static final int MIN_PERCENT_WON = 10;

    private static final int RACES_OF_A_KIND = 100;

    public CancelLedger(ToIntFunction<OrderKind> legs) {
        super(legs);
    }

    @Override
    Optional<String> whyAnswerIsWrong(Order order, long legsDone) {
        if (!isCancelled(order)) {
            return super.whyAnswerIsWrong(order, legsDone);
        }
        if (legsDone > 0 || !order.declines.isEmpty()) {
            return Optional.of("it was both cancelled and carried out");
        }
        return order.answers.size() > 1 ? Optional.of("its clients got different final answers") : Optional.empty();
    }

    /** Counts the races by kind and winner. */
    @Override
    public Map<String, Long> outcomes() {
        Map<String, Long> outcomes = new TreeMap<>();
        for (Order order : decided()) {
            outcomes.merge(order.kind.label() + (isCancelled(order) ? ":cancelled" : ":carried-out"), 1L, Long::sum);
        }
        return outcomes;
    }

    @Override
    public List<String> gaps() {
        List<String> gaps = new ArrayList<>();
        List<Order> all = decided();
        if (winsOfTheLoser(all) * 100 < (long) all.size() * MIN_PERCENT_WON) {
            gaps.add("One side won fewer than " + MIN_PERCENT_WON + "% of the races");
        }
        for (OrderKind kind : OrderKind.values()) {
            List<Order> races = all.stream().filter(order -> order.kind == kind).toList();
            if (races.size() >= RACES_OF_A_KIND && winsOfTheLoser(races) == 0) {
                gaps.add("One side won every race of the kind " + kind.label());
            }
        }
        return gaps;
    }

    private List<Order> decided() {
        return orders.stream().filter(order -> !order.answers.isEmpty()).toList();
    }

    private static long winsOfTheLoser(List<Order> races) {
        long cancelled = races.stream().filter(CancelLedger::isCancelled).count();
        return Math.min(cancelled, races.size() - cancelled);
    }

    private static boolean isCancelled(Order order) {
        return order.answers.stream().anyMatch(answer -> answer.status() == Answer.Status.CANCELLED);
    }
}
