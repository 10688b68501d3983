package dev.semel;

import dev.semel.internal.doubt.ManualChange;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.RecordScanner;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The records in a store, for the people who run it. It sees every namespace, except where a method says so. Each method blocks, is safe while calls
 * are being served, and throws {@link StoreUnavailableException} if the store fails.
 *
 * <p>To resolve a record with a result, which takes a codec, use {@link Operation#resolve}.
 */
public final class Records {
    private final Semel semel;
    private final StoreClient node;
    private final Events events;

    Records(Semel semel) {
        this.semel = semel;
        this.node = semel.node();
        this.events = semel.events();
    }

    /**
     * One page of the records in a state. Those in doubt come oldest first.
     *
     * @param cursor null for the first page, then the last page's {@link Page#next()}
     * @param limit the most records wanted, 1 to 1,000; a page may be short, or empty, without being the last
     */
    public Page<RecordInfo> list(State state, @Nullable String cursor, int limit) {
        return new RecordScanner(node).page(state, record -> true, cursor, limit);
    }

    /**
     * The record with this {@link RecordInfo#id()}, whichever attempt it is at now.
     *
     * @throws IllegalArgumentException if {@code id} is not a record's id
     */
    public Optional<RecordInfo> find(String id) {
        return RecordInfo.of(Blocking.await(node.read(PrintedId.parse(id).record())));
    }

    /** The record of this call's key, caller and tenant in this Semel's namespace, whatever its payload and credential. */
    public Optional<RecordInfo> find(String operation, Call call) {
        RecordId id = semel.idOf(operation, semel.identify(call));
        return RecordInfo.of(Blocking.await(node.read(id)));
    }

    /**
     * What is in doubt in this Semel's namespace. It looks at no more than the store's 10,000
     * oldest unfinished records, and at no completed one, so its cost is bounded however full the store is.
     */
    public Survey survey() {
        return Survey.of(new RecordScanner(node), semel.namespace());
    }

    /**
     * Settles a doubt as "it did not happen", so that a retry runs the work, or the step, afresh.
     *
     * @param source who or what decided, for the log
     * @throws NotInDoubtException if the attempt that {@code id} names is not in doubt
     * @throws TooEarlyException if the request may still take effect; see {@link RecordInfo#settlesAt()}
     */
    public void resolveNotHappened(String id, String source) {
        new ManualChange(node, events, id, source)
                .resolve(record -> {}, Resolution.notHappened(), StateMachine.didNotHappen());
    }

    /**
     * The same as {@link #resolveNotHappened}, without waiting for the settle delay. If the request is still on its way,
     * it and its retry may both take effect.
     */
    public void forceNotHappened(String id, String source) {
        new ManualChange(node, events, id, source).forceNotHappened();
    }

    /**
     * Gives up on an {@linkplain State#INTERRUPTED interrupted} call that no retry will finish. Its finished steps are
     * not undone and the others never run: retries get {@link ResultUnavailableException} until the record expires.
     *
     * @param source who or what decided, for the log
     * @throws IllegalStateException if the attempt that {@code id} names is not interrupted
     */
    public void abandon(String id, String source) {
        new ManualChange(node, events, id, source).abandon();
    }

    /**
     * Deletes the expired records, in small batches. Every {@link Semel} does this in the background.
     *
     * @return how many it deleted
     */
    public long purge() {
        return Purge.run(node);
    }
}
