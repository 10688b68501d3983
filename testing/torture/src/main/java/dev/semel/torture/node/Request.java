package dev.semel.torture.node;

import dev.semel.Call;
import java.util.function.Consumer;

/**
 * One try at an order, as a node gets it.
 *
 * @param sentAt when the client sent it, by a clock that only the bank can read
 */
record Request(int order, OrderKind kind, Action action, long sentAt, Consumer<Answer> client) {
    private static final String KEY_PREFIX = "order-";

    static int orderOf(String key) {
        return Integer.parseInt(key.substring(KEY_PREFIX.length()));
    }

    Call call() {
        return bareCall().payload("the contents of order " + order);
    }

    /** The call without a payload, as a cancel or a durable operation has it. */
    Call bareCall() {
        return Call.of(KEY_PREFIX + order);
    }

    void answer(Answer answer) {
        client.accept(answer);
    }
}
