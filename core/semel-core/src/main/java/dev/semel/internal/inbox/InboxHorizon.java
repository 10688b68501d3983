package dev.semel.internal.inbox;

import dev.semel.StoreUnavailableException;
import dev.semel.internal.Checks;
import dev.semel.internal.call.KeyScopes;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.Events;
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

    private record Facts(long forgetsFrom, long minAge, long readAt) {}

    private final Engine engine;
    private final String operation;
    private final long margin;
    private final long remembered;
    private volatile @Nullable Facts known;
    private @Nullable StoreUnavailableException failure;
    private long failedAt;

    /** The margin is for the nodes' and producers' clocks, and for the time until the claim. */
    public InboxHorizon(Engine engine, String operation, Duration retention) {
        this.engine = engine;
        this.operation = operation;
        margin = Math.min(retention.toMillis() / 10, MAX_MARGIN);
        remembered = retention.toMillis() - margin;
    }

    public boolean admits(long timestamp) {
        long now = engine.scheduler().currentTimeMillis();
        long age = Math.min(now - timestamp, MAX_AGE);
        if (age <= remembered) {
            admitRecent(now);
            return true;
        }
        Facts facts = known;
        if (facts == null || age < facts.minAge() || now - facts.readAt() > margin / 2) {
            facts = readFacts(age - remembered / STEPS_IN_RETENTION, now);
        }
        return now < facts.forgetsFrom() || age <= remembered + facts.minAge();
    }

    private void admitRecent(long now) {
        Facts facts = known;
        if (facts == null || facts.minAge() > 0) {
            try {
                readFacts(0, now);
            } catch (StoreUnavailableException e) {
                Events.LOG.debug("The next message of {} will note how recent its messages are", operation, e);
            }
        }
    }

    /** A store that is away is not asked again for each message of a poll. */
    private synchronized Facts readFacts(long age, long now) {
        if (failure != null && Math.abs(engine.scheduler().currentTimeMillis() - failedAt) < PAUSE_AFTER_FAILURE) {
            throw failure;
        }
        try {
            Facts before = known;
            long forgetsFrom = before == null ? forgetsFrom(now, age > 0) : before.forgetsFrom();
            Facts facts = new Facts(forgetsFrom, forgetsFrom == LONG_AGO ? 0 : lowerMinAge(age), now);
            known = facts;
            return facts;
        } catch (StoreUnavailableException e) {
            failure = e;
            failedAt = engine.scheduler().currentTimeMillis();
            throw e;
        }
    }

    /** A longer retention does not prolong the records that the first one has written. */
    private long forgetsFrom(long now, boolean needed) {
        // A counter has no plain read, so another says whether "since" is there.
        boolean settled = initialize("settled", 0) > 0;
        boolean isNew = !settled && !new KeyScopes(engine, false).mayHaveRecords(operation, needed);
        long since = initialize("since", isNew ? now : LONG_AGO);
        long firstRemembered = initialize("memory", remembered);
        if (!settled) {
            add("settled", 1);
        }
        return since == LONG_AGO ? LONG_AGO : since + Math.min(firstRemembered, remembered);
    }

    /** Nodes that race may lower it too far, which holds back more messages and never fewer. */
    private long lowerMinAge(long age) {
        long wanted = MAX_AGE - age;
        long stored = initialize("recency", wanted);
        return Math.max(0, MAX_AGE - (stored < wanted ? add("recency", wanted - stored) : stored));
    }

    private long initialize(String fact, long value) {
        return engine.store().call(() -> engine.store().direct().counters().initialize(counter(fact), value));
    }

    private long add(String fact, long amount) {
        return engine.store().call(() -> engine.store().direct().counters().add(counter(fact), amount));
    }

    private String counter(String fact) {
        return operation + ":" + engine.namespace() + ":" + engine.namespace().length() + ":" + fact;
    }
}
