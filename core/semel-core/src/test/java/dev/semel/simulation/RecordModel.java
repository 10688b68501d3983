package dev.semel.simulation;

import static dev.semel.simulation.Snapshot.stateOf;

import dev.semel.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The reference model of one key's record: who may make which {@link Move}, and when work may start. It goes by what
 * really happened, which no node can know. Numbers in brackets are the invariants of docs/architecture.md.
 */
final class RecordModel {
    /** A time for which the record, null if absent, stayed as one write left it. */
    record Era(long since, Snapshot record, Order order) {}

    /** What an actor was told about a write or an attempt: a receipt, or one of the two constants. */
    private record Word(Actor heardBy, String about, String says) {}

    static final String NOTHING = "did not happen";
    static final String GIVE_UP = "give up";

    final String key;
    final List<Era> history = new ArrayList<>(List.of(new Era(0, null, null)));

    private final EventLoop loop;
    private final Plan plan;
    private final Network network;
    private final Bank bank;
    private final Set<Word> words = new HashSet<>();
    private final Set<Long> stamps = new HashSet<>();
    private final List<CallTrace> owners = new ArrayList<>();

    private Snapshot record;
    private Order order;
    private CallTrace owner;
    private Actor asker;
    private int ownersWrites;
    private long windowOpenedAt;

    /** The last record that was freed from doubt, and until when its downstream key must be passed on. */
    private Snapshot kept;

    private long keptUntil;

    /** Whether an earlier attempt, or else this one, may have had an effect that the record does not hold. */
    private boolean inherited;

    private boolean acted;

    /**
     * Whether a stray claim made the record, and its owner has written nothing new to it since. Writes that were meant
     * for the first copy's record then fit its stamp, so no work may start under it.
     */
    private boolean stray;

    /** Whether the owner's bid came so late that it may have stopped watching for it. */
    private boolean overdue;

    RecordModel(String key, EventLoop loop, Plan plan, Network network, Bank bank) {
        this.key = key;
        this.loop = loop;
        this.plan = plan;
        this.network = network;
        this.bank = bank;
    }

    State state() {
        return stateOf(record, network.millis());
    }

    boolean hasEnded() {
        return state() == State.COMPLETED || state() == State.CANCELLED;
    }

    void tookEffect() {
        require(state() != State.CANCELLED, "A cancelled key is carried out");
    }

    Snapshot record() {
        return record;
    }

    /** The request that the record is, or last was, bound to. */
    Order order() {
        return order;
    }

    /** Whether no call that has ever owned the record can still act. */
    boolean ownersAreOver() {
        return owners.stream().allMatch(CallTrace::isOver);
    }

    boolean ownerIsAtWork() {
        return owner != null && owner.atWork && !owner.machine.crashed;
    }

    /** Names what a question that is put now is about. Any write by an owner makes that a thing of the past. */
    String lastWrite() {
        return "write " + ownersWrites;
    }

    boolean hasSettled() {
        return state() == State.IN_DOUBT && network.millis() >= record.deadline() + Plan.SETTLE.toMillis();
    }

    void told(Actor actor, String about, String says) {
        words.add(new Word(actor, about, says));
    }

    /** Checks a write that the store has taken. */
    void wrote(Actor writer, Snapshot after, Network.Arrival arrival) {
        boolean absent = after == null || after.isFreed();
        if (record == null && absent) {
            require(after == null && network.millis() >= keptUntil, "A freed key's downstream key is forgotten early");
            return;
        }
        changed(writer, absent ? null : after, arrival);
    }

    private void changed(Actor writer, Snapshot after, Network.Arrival arrival) {
        long now = network.millis();
        State from = state();
        State written = stateOf(record, history.get(history.size() - 1).since());
        if (written != from) {
            follow(Move.TIME, written, from, "the clock");
        }
        if (after != null && after.isCancelled()) {
            cancelled(from, (CallTrace) writer, after);
            return;
        }
        boolean repeated = after != null && !stamps.add(after.stored().stamp());
        boolean strayWrite = stray && writer != owner && from != State.ABSENT && !hasEnded();
        Move move = from != State.ABSENT
                ? Move.of(strayWrite ? record.stateWithoutOwner() : from, record, after, writer == owner)
                : repeated || arrival.echo() ? Move.STRAY_CLAIM : Move.CLAIM;
        if (strayWrite) {
            loop.log(key + ": " + move + " of a stray claim by " + writer);
            checkRequestAndPolicy(move, writer, after);
        } else {
            // A stray claim names no step, but its owner may be in one, and is then as much in doubt as before.
            boolean endsAStep = stray && from == State.INTERRUPTED && (move == Move.STOP || move == Move.FINISH_STEP);
            follow(move, endsAStep ? State.IN_DOUBT : from, stateOf(after, now), writer.toString());
            check(move, writer, after);
        }
        followDownstreamKey(move, writer, after);
        apply(move, writer, after, arrival.sinceSent());
        stray = move == Move.STRAY_CLAIM || (stray && owner != null && (writer != owner || repeated));
        if (writer == owner && !stray) {
            owner.heardAt = now;
        }
        record = after;
        history.add(new Era(now, after, order));
    }

    private void cancelled(State from, CallTrace call, Snapshot after) {
        follow(Move.CANCEL, from, State.CANCELLED, call.toString());
        if (record != null && record.isCompleted()) {
            bank.expired(key);
        }
        require(!bank.hasEffectFor(key), "A key that was carried out is cancelled");
        require(after.deadline() >= network.millis() + plan.retention().toMillis(), "A cancellation is not kept");
        if (network.millis() < keptUntil) {
            loop.reach("a key that was freed from doubt is cancelled");
        }
        kept = null;
        keptUntil = 0;
        owner = null;
        stray = false;
        order = call.order;
        record = after;
        history.add(new Era(network.millis(), after, order));
    }

    void workStarts(CallTrace call, String step, boolean saysRerun) {
        require(call.announced.contains(step), "[8] Work starts without the store's word");
        boolean live = call == owner && state() == State.RUNNING;
        // An owner whose lease is stale renews it first, but the answer to that can be late too.
        boolean misled = call.troubles() > 0 && call.renewed;
        require(live || misled || network.clockHasJumped(), "Work starts under a dead lease");
        require(!(stray && call == owner) || misled, "[2] Work starts under a stray claim");
        call.acted = true;
        if (call == owner) {
            require(saysRerun || !inherited, "A rerun is not told that it is one");
            acted = true;
        }
    }

    void workDidNothing(CallTrace call) {
        call.acted = false;
        acted &= call != owner;
    }

    /** Checks that a node which has outlived the faults has written down what it knows, with no help from a retry. */
    void checkAtRest() {
        require(state() != State.RUNNING, "The record is running, though no work is");
        if (record == null || record.isCompleted() || owner == null || owner.machine.crashed || stray) {
            return;
        }
        require(owner.ending == null, "[5] The owner has a result, and has stopped trying to store it");
        // Its watch for a late bid is bounded, and a second fault can hit the last look.
        boolean missed = overdue || (owner.bidCameLate && owner.troubles() > 1);
        require(inherited || acted || missed || state() != State.IN_DOUBT, "[8] Work that did nothing is in doubt");
    }

    private void follow(Move move, State from, State to, String by) {
        String arrow = move + " " + Move.arrow(from, to);
        loop.log(key + ": " + arrow + " by " + by);
        loop.reach(arrow);
        require(move.leads(from, to), "There is no move " + arrow);
    }

    /** What holds even for a write that was meant for an earlier record with the same stamp. */
    private void checkRequestAndPolicy(Move move, Actor writer, Snapshot after) {
        require(after == null || after.isBoundLike(record), "[7] The record is bound to another request");
        switch (move) {
            case RESUME, RERUN -> checkTakeover(move, (CallTrace) writer, after);
            case ASK, STOP_ASKING ->
                require(plan.policy() == Plan.Policy.ASK, "A resolver is asked against the policy");
            default -> {}
        }
    }

    private void check(Move move, Actor writer, Snapshot after) {
        if (move != Move.CLAIM && move != Move.STRAY_CLAIM) {
            checkRequestAndPolicy(move, writer, after);
            checkLease(writer);
        }
        switch (move) {
            case RENEW -> require(!record.isStopped(), "A renewal lifts a doubt that the owner declared");
            case CANCEL_STEP, INTERRUPT -> require(!inherited && !acted, "[5] A step that may have run is forgotten");
            case RELEASE ->
                require(!inherited && !acted && record.finishedSteps() == 0, "[5] The key is freed after an effect");
            case COMPLETE -> require(holds(after, writer, owner.ending), "The stored ending is not the work's");
            case ASK, STOP_ASKING -> checkAsking(writer, after);
            case HAPPENED ->
                require(
                        wordsFor(writer).stream()
                                .anyMatch(says ->
                                        !says.equals(NOTHING) && (!after.isCompleted() || holds(after, writer, says))),
                        "[2, 3] The record is settled by one who is not its owner, and has no word of this attempt");
            case DID_NOT_HAPPEN -> {
                require(wordsFor(writer).contains(NOTHING), "[2, 5] Nobody said, in time, that this did not happen");
                require(after != null || record.finishedSteps() == 0, "[5] Finished steps are forgotten");
            }
            case ABANDON -> require(wordsFor(writer).contains(GIVE_UP), "[2] Nobody gave up on this attempt");
            case FORGET ->
                require(
                        record.finishedSteps() == 0
                                && network.millis() - record.deadline()
                                        >= plan.retention().toMillis(),
                        "[5] The sweep deletes a record that is still needed");
            default -> {}
        }
    }

    /** A key that is freed from doubt passes its downstream key to the next claim of the same payload. */
    private void followDownstreamKey(Move move, Actor writer, Snapshot after) {
        if (move == Move.DID_NOT_HAPPEN && after == null) {
            kept = record;
            keptUntil = network.millis() + plan.retention().toMillis();
        } else if (move == Move.CLAIM || move == Move.STRAY_CLAIM) {
            boolean samePayload = kept != null
                    && Arrays.equals(
                            kept.contents().request().fingerprint(),
                            after.contents().request().fingerprint());
            if (samePayload && network.millis() < keptUntil) {
                require(after.downstreamKey("").equals(kept.downstreamKey("")), "A freed key loses its downstream key");
                if (!after.isBoundLike(kept)) {
                    loop.reach("another credential inherits a downstream key");
                }
            } else {
                kept = null;
                keptUntil = 0;
            }
        } else if (after != null && after.isCompleted()) {
            kept = null;
            keptUntil = 0;
        } else if (after != null) {
            require(after.downstreamKey("").equals(record.downstreamKey("")), "A record changes its downstream key");
        }
        if (move == Move.CLAIM || move == Move.STRAY_CLAIM || move == Move.RESUME || move == Move.RERUN) {
            ((CallTrace) writer).claimed = after;
        }
    }

    private void checkLease(Actor writer) {
        boolean lapsed = state() != State.RUNNING && !record.isStopped();
        require(
                !lapsed || stray || owner.troubles() > 0 || network.clockHasJumped(),
                "[4] " + writer + " finds that the lease of a healthy owner has run out");
    }

    private void checkTakeover(Move move, CallTrace call, Snapshot after) {
        require(call.order.equals(order), "[7] Another request takes the record over");
        require(
                after.finishedSteps() == record.finishedSteps() && after.step().equals(record.step()),
                "[5] A takeover loses the record's steps");
        if (move == Move.RERUN) {
            long decidedAfter = Math.max(call.startedAt, record.deadline());
            require(plan.policy() == Plan.Policy.RERUN, "[5] Work in doubt is rerun against the policy");
            require(decidedAfter - windowOpenedAt < plan.window().toMillis(), "[5] Work is rerun after its window");
        }
    }

    private void checkAsking(Actor writer, Snapshot after) {
        boolean ownTurn = writer == asker;
        boolean free =
                record.askerToken() == 0 || record.contents().resolverTurn().until() <= network.millis();
        require(ownTurn || (free && after.askerToken() != 0), "[2] A write by one who neither owns nor may ask");
        require(after.deadline() == record.deadline(), "Asking moves the time at which the doubt began");
    }

    private void apply(Move move, Actor writer, Snapshot after, Duration sinceSent) {
        CallTrace before = state() == State.ABSENT ? null : owner;
        switch (move) {
            case CLAIM, STRAY_CLAIM, RESUME, RERUN -> newOwner(move, (CallTrace) writer, sinceSent);
            case RENEW -> owner.renewed = true;
            case COMPLETE -> owner.committed = true;
            case FINISH_STEP -> {
                inherited = false;
                acted = false;
                owner.acted = false;
            }
            case ASK -> asker = writer;
            case HAPPENED, DID_NOT_HAPPEN, ABANDON, FORGET -> owner = null;
            default -> {}
        }
        if (before != null && before != owner) {
            before.superseded = true;
        }
        if (writer == owner) {
            ownersWrites++;
            asker = null;
            if (after != null) {
                owner.announced.add(after.step());
            }
        }
    }

    private void newOwner(Move move, CallTrace call, Duration sinceSent) {
        if (record != null && record.isCompleted()) {
            bank.expired(key);
        }
        owner = call;
        owners.add(call);
        order = call.order;
        inherited = move == Move.RERUN;
        acted = call.acted;
        windowOpenedAt = inherited ? windowOpenedAt : network.millis();
        boolean late = sinceSent.toMillis() > 5;
        overdue = sinceSent.compareTo(Plan.LEASE) > 0 || (late && plan.maxInFlight() < Plan.UNLIMITED);
        call.bidCameLate = late;
    }

    private List<String> wordsFor(Actor actor) {
        return words.stream()
                .filter(word -> word.heardBy() == actor)
                .filter(word -> word.about().equals(lastWrite()) || word.about().equals(record.attempt()))
                .map(Word::says)
                .toList();
    }

    private static boolean holds(Snapshot completed, Actor writer, String ending) {
        return completed.ending().equals(ending)
                || (writer.foundNoRoom && completed.ending().equals(Snapshot.NOT_STORED));
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            loop.require(false, otherwise + " (" + key + ")");
        }
    }
}
