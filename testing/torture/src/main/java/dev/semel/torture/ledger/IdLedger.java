package dev.semel.torture.ledger;

import dev.semel.torture.ledger.Finding.Violation;
import dev.semel.torture.node.Answer;
import dev.semel.torture.node.OrderKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The ledger of IDs: no generator's ID may be given out twice, or out of its promised order. */
public final class IdLedger extends Ledger {

    @SuppressWarnings("ArrayRecordComponent") // Millions are kept, and no draw is compared.
    private record Draw(Order order, long sentAt, long at, long[] ids) {}

    private final Map<OrderKind, List<Draw>> draws = new EnumMap<>(OrderKind.class);
    private long count;

    @Override
    public void recordAnswer(Order order, int node, long sentAt, long at, Answer answer) {
        if (answer.status() != Answer.Status.DONE) {
            order.note(at, node, "answered", answer);
            return;
        }
        long[] ids = Arrays.stream(answer.text().split("\\+"))
                .mapToLong(Long::parseLong)
                .toArray();
        order.note(at, node, "gave IDs from", ids[0]);
        draws.computeIfAbsent(order.kind, kind -> new ArrayList<>()).add(new Draw(order, sentAt, at, ids));
        count += ids.length;
    }

    @Override
    public long ids() {
        return count;
    }

    @Override
    List<Finding> findDoubledOrLost() {
        List<Finding> findings = new ArrayList<>();
        draws.forEach((kind, ofKind) -> {
            findRepeats(ofKind, findings);
            ofKind.stream()
                    .filter(draw -> !rises(draw.ids))
                    .forEach(draw -> findings.add(new Finding(
                            Violation.LOST, "its IDs do not rise: " + Arrays.toString(draw.ids), draw.order)));
            if (kind == OrderKind.STRICT_SEQUENCE) {
                findOvertaken(ofKind, findings);
            }
        });
        return findings;
    }

    private static void findRepeats(List<Draw> draws, List<Finding> findings) {
        long[] all =
                draws.stream().flatMapToLong(draw -> Arrays.stream(draw.ids)).toArray();
        Arrays.sort(all);
        // Equal IDs are found at the same place, so a place that is met again is a repeat.
        Map<Order, Finding> byOrder = new LinkedHashMap<>();
        BitSet met = new BitSet(all.length);
        for (Draw draw : draws) {
            int repeats = 0;
            long example = 0;
            for (long id : draw.ids) {
                int place = Arrays.binarySearch(all, id);
                if (met.get(place)) {
                    repeats++;
                    example = id;
                }
                met.set(place);
            }
            if (repeats > 0) {
                Finding finding =
                        new Finding(Violation.DOUBLED, repeats, example + " had been given out before", draw.order);
                byOrder.merge(draw.order, finding, Finding::plus);
            }
        }
        findings.addAll(byOrder.values());
    }

    private static boolean rises(long[] ids) {
        long last = 0;
        for (long id : ids) {
            if (id <= last) {
                return false;
            }
            last = id;
        }
        return true;
    }

    /** A strict number must be above every one that a client had received before this one was asked for. */
    private static void findOvertaken(List<Draw> byAnswer, List<Finding> findings) {
        long highest = 0;
        int earlier = 0;
        for (Draw draw :
                byAnswer.stream().sorted(Comparator.comparingLong(Draw::sentAt)).toList()) {
            while (earlier < byAnswer.size() && byAnswer.get(earlier).at < draw.sentAt) {
                highest = Math.max(highest, byAnswer.get(earlier++).ids[0]);
            }
            if (draw.ids[0] < highest) {
                findings.add(new Finding(Violation.LOST, "its number is below the earlier " + highest, draw.order));
            }
        }
    }
}
