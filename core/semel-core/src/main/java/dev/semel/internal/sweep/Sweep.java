package dev.semel.internal.sweep;

import dev.semel.Blocking;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.doubt.ResolverQueue;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.runtime.RecordScanner;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.Page;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the records in doubt whose client has not come back, and deletes obsolete ones. Each round looks at a bounded
 * number of records and the next goes on from there, so that records which nothing can settle starve no others.
 */
public final class Sweep {
    private static final int PAGE = 500;
    private static final int PAGES_A_ROUND = 10;

    private final StoreClient node;
    private final String namespace;
    private final Map<String, ResolverQueue> operations = new ConcurrentHashMap<>();

    private volatile @Nullable String cursor;

    public Sweep(StoreClient node, String namespace) {
        this.node = node;
        this.namespace = namespace;
    }

    public void watch(OperationDefinition<?> operation) {
        operations.put(operation.name(), new ResolverQueue(operation));
    }

    public void round() {
        for (int pages = 0; pages < PAGES_A_ROUND; pages++) {
            Page<DecodedRecord> page = new RecordScanner(node).entries(false, cursor, PAGE);
            page.items().forEach(this::visit);
            cursor = page.items().stream().anyMatch(StateMachine::isBeforeDeadline) ? null : page.next();
            if (cursor == null) {
                return;
            }
        }
    }

    private void visit(DecodedRecord listed) {
        Request request = listed.contents().request();
        if (node.isClosing() || !request.namespace().equals(namespace)) {
            return;
        }
        ResolverQueue questions = operations.get(request.operation());
        if (StateMachine.isObsolete(listed)) {
            Blocking.await(node.remove(listed.id(), listed.stored().stamp()));
        } else if (questions != null) {
            questions.offer(listed);
        }
    }
}
