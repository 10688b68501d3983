package dev.semel.internal.inbox;

import dev.semel.Blocking;
import dev.semel.Semel;
import dev.semel.StoreUnavailableException;
import dev.semel.internal.Checks;
import dev.semel.internal.call.KeyScopes;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.Stages;
import dev.semel.internal.runtime.StoreClient;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells which messages an inbox may have handled and forgotten, by their timestamps. It has forgotten none until it has
 * been at work for its retention. After that, a forgotten message is older than the retention plus the least age at
 * which the inbox has ever taken one. The store's counters keep both facts. Times are in milliseconds. Thread-safe.
 */
public final class InboxHorizon {
    /** The start of an inbox that was at work before it kept these counters. */
    private static final long LONG_AGO = 0;

    /** Counters only grow, so the least age is stored as its distance from this. */
    private static final long MAX_AGE = Checks.CENTURY.toMillis();

    private static final long MAX_MARGIN = TimeUnit.HOURS.toMillis(1);
    private static final long PAUSE_AFTER_FAILURE = TimeUnit.SECONDS.toMillis(1);

    /** The least age is lowered by a part of the retention at a time, so that catching up takes few writes. */
    private static final int STEPS_IN_RETENTION = 4;

    private record Facts(long forgetsFrom, long leastAge, long readAt) {}

    private final StoreClient node;
    private final String namespace;
    private final String operation;
    private final long margin;
    private final long memory;
    private volatile @Nullable Facts known;
    private @Nullable StoreUnavailableException failure;
    private long failedAt;

    /** The margin is for the nodes' and producers' clocks, and for the time until the claim. */
    public InboxHorizon(Semel semel, String operation, Duration retention) {
        node = semel.node();
        namespace = semel.namespace();
        this.operation = operation;
        margin = Math.min(retention.toMillis() / 10, MAX_MARGIN);
        memory = retention.toMillis() - margin;
    }

    public boolean admits(long timestamp) {
        long now = System.currentTimeMillis();
        long age = Math.min(now - timestamp, MAX_AGE);
        if (age <= memory) {
            admitRecent(now);
            return true;
        }
        Facts facts = known;
        if (facts == null || age < facts.leastAge() || now - facts.readAt() > margin / 2) {
            facts = learn(age - memory / STEPS_IN_RETENTION, now);
        }
        return now < facts.forgetsFrom() || age <= memory + facts.leastAge();
    }

    private void admitRecent(long now) {
        Facts facts = known;
        if (facts == null || facts.leastAge() > 0) {
            try {
                learn(0, now);
            } catch (StoreUnavailableException e) {
                Events.LOG.debug("The next message of {} will note how recent its messages are", operation, e);
            }
        }
    }

    /** A store that is away is not asked again for each message of a poll. */
    private synchronized Facts learn(long age, long now) {
        if (failure != null && Math.abs(System.currentTimeMillis() - failedAt) < PAUSE_AFTER_FAILURE) {
            throw failure;
        }
        try {
            Facts before = known;
            long forgetsFrom = before == null ? forgetsFrom(now, age > 0) : before.forgetsFrom();
            Facts facts = new Facts(forgetsFrom, forgetsFrom == LONG_AGO ? 0 : lowerLeastAge(age), now);
            known = facts;
            return facts;
        } catch (StoreUnavailableException e) {
            failure = e;
            failedAt = System.currentTimeMillis();
            throw e;
        }
    }

    /** A longer retention does not prolong the records that the first one has written. */
    private long forgetsFrom(long now, boolean needed) {
        // A counter has no plain read, so another says whether "since" is there.
        boolean settled = initialize("settled", 0) > 0;
        boolean isNew = !settled && !new KeyScopes(node, namespace, false).mayHaveRecords(operation, needed);
        long since = initialize("since", isNew ? now : LONG_AGO);
        long firstMemory = initialize("memory", memory);
        if (!settled) {
            add("settled", 1);
        }
        return since == LONG_AGO ? LONG_AGO : since + Math.min(firstMemory, memory);
    }

    /** Nodes that race may lower it too far, which holds back more messages and never fewer. */
    private long lowerLeastAge(long age) {
        long wanted = MAX_AGE - age;
        long stored = initialize("recency", wanted);
        return Math.max(0, MAX_AGE - (stored < wanted ? add("recency", wanted - stored) : stored));
    }

    private long initialize(String fact, long value) {
        return Blocking.await(
                Stages.within(node.timeout(), () -> node.store().counters().initialize(counter(fact), value)));
    }

    private long add(String fact, long amount) {
        return Blocking.await(
                Stages.within(node.timeout(), () -> node.store().counters().add(counter(fact), amount)));
    }

    private String counter(String fact) {
        return operation + ":" + namespace + ":" + namespace.length() + ":" + fact;
    }
}
