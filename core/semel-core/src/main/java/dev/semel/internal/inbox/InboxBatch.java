package dev.semel.internal.inbox;

import dev.semel.Call;
import dev.semel.Delivery;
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
    private final List<Delivery<M>> deliveries;
    private final boolean ignoresContent;
    private final BooleanSupplier enough;
    private final List<Verdict> verdicts;
    /** For each partition, the first delivery that is decided and not done. */
    private final Map<Object, Integer> stops = new HashMap<>();

    private boolean progressed;
    private boolean over;

    public InboxBatch(List<Delivery<M>> deliveries, boolean ignoresContent, BooleanSupplier enough) {
        this.deliveries = List.copyOf(deliveries);
        this.ignoresContent = ignoresContent;
        this.enough = enough;
        this.verdicts = new ArrayList<>(Collections.nCopies(deliveries.size(), Verdict.NOT_TRIED));
    }

    List<Integer> all() {
        return IntStream.range(0, deliveries.size()).boxed().toList();
    }

    public Delivery<M> get(int index) {
        return deliveries.get(index);
    }

    /** Those of the deliveries that should be tried now. */
    List<Integer> open(List<Integer> indexes) {
        over = over || (progressed && enough.getAsBoolean());
        return over ? List.of() : indexes.stream().filter(this::isOpen).toList();
    }

    /** Whether the caller wants to get back to its broker, whatever has been decided. */
    boolean isLate() {
        return enough.getAsBoolean();
    }

    /** Nothing more is tried. */
    void end() {
        over = true;
    }

    boolean isDone(int index) {
        return verdicts.get(index).isDone();
    }

    private boolean isOpen(int index) {
        return verdicts.get(index).kind() == Verdict.Kind.NOT_TRIED
                && index < stops.getOrDefault(get(index).orderedBy(), Integer.MAX_VALUE);
    }

    void decide(int index, Verdict verdict) {
        progressed = true;
        note(index, verdict);
    }

    private void note(int index, Verdict verdict) {
        verdicts.set(index, verdict);
        if (!verdict.isDone()) {
            stops.merge(get(index).orderedBy(), index, Math::min);
        }
    }

    /** Decides about a delivery that was refused. That is no progress, since those before it may not have run yet. */
    void refuse(int index, RefusedException refusal, Function<Call, Status<?>> status) {
        if (isOpen(index)) {
            note(index, verdictOn(index, refusal, status));
        }
    }

    private Verdict verdictOn(int index, RefusedException refusal, Function<Call, Status<?>> status) {
        if (refusal.reason() == RefusedException.Reason.RESULT_UNAVAILABLE) {
            // It has been handled, and an inbox has no use for how that ended.
            return Verdict.DUPLICATE;
        }
        if (refusal.reason() != RefusedException.Reason.KEY_REUSED) {
            return new Verdict(Verdict.Kind.WAIT, refusal);
        }
        try {
            // While the other message is running or in doubt, it may yet turn out not to have happened.
            if (status.apply(get(index).callWithoutContent()).state() != State.COMPLETED) {
                return new Verdict(Verdict.Kind.WAIT, refusal);
            }
            return ignoresContent ? Verdict.DIFFERING_DUPLICATE : new Verdict(Verdict.Kind.KEY_REUSED, refusal);
        } catch (RefusedException e) {
            return new Verdict(Verdict.Kind.WAIT, e);
        }
    }

    /** The store is failing, so nothing more is tried. */
    void waitForStore(Throwable cause) {
        for (int index : all()) {
            if (isOpen(index)) {
                decide(index, new Verdict(Verdict.Kind.WAIT, cause));
            }
        }
    }

    /** The verdicts. Whatever is behind a delivery that is not done reads as not tried, so that none acknowledges it. */
    public List<Verdict> verdicts() {
        Set<Object> stopped = new HashSet<>();
        List<Verdict> told = new ArrayList<>();
        for (int index : all()) {
            Object partition = get(index).orderedBy();
            told.add(stopped.contains(partition) ? Verdict.NOT_TRIED : verdicts.get(index));
            if (!verdicts.get(index).isDone()) {
                stopped.add(partition);
            }
        }
        return told;
    }
}
