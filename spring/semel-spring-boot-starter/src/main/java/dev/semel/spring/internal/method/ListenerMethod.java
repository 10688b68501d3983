package dev.semel.spring.internal.method;

import dev.semel.Delivery;
import dev.semel.Inbox;
import dev.semel.Operation;
import dev.semel.Verdict;
import dev.semel.spring.internal.context.CallScope;
import dev.semel.spring.internal.kafka.GuardedConsumer;
import dev.semel.spring.internal.kafka.IdempotentListener;
import dev.semel.spring.internal.kafka.RecordMustWaitException;
import dev.semel.spring.internal.tx.ListenerBoundary;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.kafka.listener.BatchListenerFailedException;

/** An annotated Kafka listener: its records go through an inbox, which calls the method with the new ones. */
record ListenerMethod(ListenerRecords records, Inbox<Item> inbox) implements MethodInterceptor, IdempotentListener {
    /** One record, or for a listener of single records the whole call. */
    record Item(ProxyMethodInvocation invocation, Object record) {}

    static MethodInterceptor transactional(ListenerRecords records, Inbox.Builder inbox, ListenerBoundary boundary) {
        return new ListenerMethod(records, inbox.transactions(boundary).handleBatch((connection, items) -> {
            call(records, items, CallScope.transactional(), MethodInvocation::proceed);
            boundary.endWork();
        }));
    }

    /** @param body runs the method, in its transaction if it has one */
    static MethodInterceptor leased(
            ListenerRecords records,
            Inbox.Builder inbox,
            Consumer<Operation.Builder<@Nullable Void>> settings,
            MethodInterceptor body) {
        return new ListenerMethod(
                records,
                inbox.handleLeased(
                        settings, (attempt, item) -> call(records, List.of(item), CallScope.of(attempt), body)));
    }

    private static void call(ListenerRecords records, List<Item> items, CallScope scope, MethodInterceptor body) {
        ProxyMethodInvocation invocation = items.get(0).invocation();
        List<Object> newRecords = items.stream().map(Item::record).toList();
        @Nullable Object[] arguments = records.argumentsFor(invocation.getArguments(), newRecords);
        Outcomes.runIn(scope, () -> body.invoke(invocation.invocableClone(arguments)));
    }

    @Override
    public boolean admits(Instant timestamp) {
        return inbox.admits(timestamp);
    }

    @Override
    public boolean isBatch() {
        return records.isBatch();
    }

    @Override
    public RuntimeException refusal(String reason) {
        return records.declaration().refusal(reason);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        if (GuardedConsumer.isMissingOnThisThread()) {
            // The container would skip the record after an exception. An Error stops it, with nothing committed.
            throw new Error(records.declaration() + " is called by a Kafka container that was not made for it. That"
                    + " container could skip a record that only has to wait. Register the container through the"
                    + " method's own @KafkaListener");
        }
        List<Delivery<Item>> deliveries = new ArrayList<>();
        RuntimeException unreadable = null;
        try {
            for (Object record : records.in(invocation.getArguments())) {
                Item item = new Item((ProxyMethodInvocation) invocation, record);
                deliveries.add(records.deliveryOf(invocation.getArguments(), record, item));
            }
        } catch (RuntimeException e) {
            unreadable = e;
        }
        List<Verdict> verdicts = inbox.receive(deliveries);
        for (int index = 0; index < verdicts.size(); index++) {
            Verdict verdict = verdicts.get(index);
            if (!verdict.isDone()) {
                Throwable cause = verdict.cause().orElseThrow();
                throw failure(
                        invocation,
                        index,
                        verdict.kind() == Verdict.Kind.WAIT ? new RecordMustWaitException(cause) : cause);
            }
        }
        if (unreadable != null) {
            throw failure(invocation, deliveries.size(), unreadable);
        }
        return null;
    }

    /** The container commits the records before the failed one. It is given the record, as a filter shifts indexes. */
    private Throwable failure(MethodInvocation invocation, int index, Throwable cause) {
        return records.isBatch()
                        && records.in(invocation.getArguments()).get(index) instanceof ConsumerRecord<?, ?> record
                ? new BatchListenerFailedException("The record is not done", cause, record)
                : cause;
    }
}
