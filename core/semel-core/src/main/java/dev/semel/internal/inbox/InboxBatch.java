package dev.semel.internal.inbox;

import dev.semel.Call;
import dev.semel.Inbox;
import dev.semel.RefusedException;
import dev.semel.State;
import dev.semel.Status;
import dev.semel.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The deliveries of one {@link Inbox#receive}, known by their indexes, and what has been decided about them so far. */
public final class InboxBatch<M> {
    private final List<Message<M>> deliveries;
    private final boolean ignoresContent;
    private final BooleanSupplier timeIsUp;
    private final List<Decision> decisions;
    /** For each partition, the first delivery that is decided and not done. */
    private final Map<Object, Integer> firstNotDone = new HashMap<>();

    private boolean hasDecided;
    private boolean ended;

    public InboxBatch(List<Message<M>> deliveries, boolean ignoresContent, BooleanSupplier timeIsUp) {
        this.deliveries = List.copyOf(deliveries);
        this.ignoresContent = ignoresContent;
        this.timeIsUp = timeIsUp;
        this.decisions = new ArrayList<>(Collections.nCopies(deliveries.size(), Decision.NOT_TRIED));
    }

    List<Integer> all() {
        return IntStream.range(0, deliveries.size()).boxed().toList();
    }

    Message<M> get(int index) {
        return deliveries.get(index);
    }

    /** Those of the deliveries that should be tried now. */
    List<Integer> stillToTry(List<Integer> indexes) {
        ended = ended || (hasDecided && timeIsUp.getAsBoolean());
        return ended ? List.of() : indexes.stream().filter(this::isStillToTry).toList();
    }

    /** Whether the caller wants to get back to its broker, whatever has been decided. */
    boolean isLate() {
        return timeIsUp.getAsBoolean();
    }

    /** Nothing more is tried. */
    void end() {
        ended = true;
    }

    boolean isDone(int index) {
        return decisions.get(index).isDone();
    }

    private boolean isStillToTry(int index) {
        return decisions.get(index).kind() == Verdict.Kind.NOT_TRIED
                && index < firstNotDone.getOrDefault(get(index).partition(), Integer.MAX_VALUE);
    }

    void decide(int index, Decision decision) {
        hasDecided = true;
        note(index, decision);
    }

    private void note(int index, Decision decision) {
        decisions.set(index, decision);
        if (!decision.isDone()) {
            firstNotDone.merge(get(index).partition(), index, Math::min);
        }
    }

    /** Decides about a delivery that was refused. That is no progress, since those before it may not have run yet. */
    void refuse(int index, RefusedException refusal, Function<Call, Status<?>> status) {
        if (isStillToTry(index)) {
            note(index, decisionOn(index, refusal, status));
        }
    }

    private Decision decisionOn(int index, RefusedException refusal, Function<Call, Status<?>> status) {
        if (refusal.reason() == RefusedException.Reason.RESULT_UNAVAILABLE) {
            // It has been handled, and an inbox has no use for how that ended.
            return Decision.DUPLICATE;
        }
        if (refusal.reason() != RefusedException.Reason.KEY_REUSED) {
            return new Decision(Verdict.Kind.WAIT, refusal);
        }
        try {
            // While the other message is running or in doubt, it may yet turn out not to have happened.
            if (status.apply(get(index).callWithoutContent()).state() != State.COMPLETED) {
                return new Decision(Verdict.Kind.WAIT, refusal);
            }
            return ignoresContent ? Decision.DIFFERING_DUPLICATE : new Decision(Verdict.Kind.KEY_REUSED, refusal);
        } catch (RefusedException e) {
            return new Decision(Verdict.Kind.WAIT, e);
        }
    }

    /** The store is failing, so nothing more is tried. */
    void waitForStore(Throwable cause) {
        for (int index : all()) {
            if (isStillToTry(index)) {
                decide(index, new Decision(Verdict.Kind.WAIT, cause));
            }
        }
    }

    /** Returns the decisions. Whatever is behind a delivery that is not done reads as not tried, so it is not acknowledged. */
    public List<Decision> decisions() {
        Set<Object> stopped = new HashSet<>();
        List<Decision> reported = new ArrayList<>();
        for (int index : all()) {
            Object partition = get(index).partition();
            reported.add(stopped.contains(partition) ? Decision.NOT_TRIED : decisions.get(index));
            if (!isDone(index)) {
                stopped.add(partition);
            }
        }
        return reported;
    }
}
