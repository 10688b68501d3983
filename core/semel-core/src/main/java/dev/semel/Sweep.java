package dev.semel;

import dev.semel.internal.Contents.Request;
import dev.semel.internal.Entry;
import dev.semel.internal.Node;
import dev.semel.internal.StateMachine;
import dev.semel.store.Page;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the records in doubt whose client has not come back, and deletes obsolete ones. Each round looks at a bounded
 * number of records and the next goes on from there, so that records which nothing can settle starve no others.
 */
final class Sweep {
    private static final int PAGE = 500;
    private static final int PAGES_A_ROUND = 10;

    private final Node node;
    private final String namespace;
    private final Map<String, QuestionQueue> operations = new ConcurrentHashMap<>();

    private volatile @Nullable String cursor;

    Sweep(Node node, String namespace) {
        this.node = node;
        this.namespace = namespace;
    }

    void watch(Definition<?> operation) {
        operations.put(operation.name(), new QuestionQueue(operation));
    }

    void round() {
        for (int pages = 0; pages < PAGES_A_ROUND; pages++) {
            Page<Entry> page = new Listing(node).entries(false, cursor, PAGE);
            page.items().forEach(this::visit);
            cursor = page.items().stream().anyMatch(StateMachine::isBeforeDeadline) ? null : page.next();
            if (cursor == null) {
                return;
            }
        }
    }

    private void visit(Entry listed) {
        Request request = listed.contents().request();
        if (node.isClosing() || !request.namespace().equals(namespace)) {
            return;
        }
        QuestionQueue questions = operations.get(request.operation());
        if (StateMachine.isObsolete(listed)) {
            Blocking.await(node.remove(listed.id(), listed.stored().stamp()));
        } else if (questions != null) {
            questions.offer(listed);
        }
    }
}
