package dev.semel.bench.listener;

import dev.semel.bench.BacklogClock;
import dev.semel.bench.Broker;
import dev.semel.bench.Turn;
import dev.semel.bench.Workload;
import dev.semel.kafka.IdempotentProducer;
import java.time.Duration;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.BatchInterceptor;
import org.springframework.kafka.listener.RecordInterceptor;

/** Pauses a listener, fills its topic, and times it from its resumption until its last transaction has committed. */
final class ListenerLoad implements RecordInterceptor<String, String>, BatchInterceptor<String, String> {

    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final AbstractMessageListenerContainer<String, String> container;
    private final Producer<String, String> producer;
    private final String topic;
    private volatile BacklogClock clock = new BacklogClock(0);

    /** Starts the container. */
    ListenerLoad(
            AbstractMessageListenerContainer<String, String> container,
            Producer<String, String> producer,
            String topic) {
        this.container = container;
        this.producer = producer;
        this.topic = topic;
        container.setRecordInterceptor(this);
        container.setBatchInterceptor(this);
        container.start();
    }

    Turn drain(int backlog, String value) throws Exception {
        await(() -> Objects.requireNonNull(container.getAssignedPartitions()).size() == Broker.PARTITIONS);
        container.pause();
        await(container::isContainerPaused);
        for (int i = 0; i < backlog; i++) {
            producer.send(IdempotentProducer.withId(
                    Workload.randomKey(), new ProducerRecord<>(topic, Workload.randomKey(), value)));
        }
        producer.flush();
        clock = new BacklogClock(backlog);
        container.resume();
        clock.awaitAll();
        return clock.turn();
    }

    private void await(BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("The listener of " + topic + " is not ready.");
            }
            Thread.sleep(2);
        }
    }

    @Override
    public ConsumerRecord<String, String> intercept(
            ConsumerRecord<String, String> record, Consumer<String, String> consumer) {
        return record;
    }

    @Override
    public ConsumerRecords<String, String> intercept(
            ConsumerRecords<String, String> records, Consumer<String, String> consumer) {
        return records;
    }

    @Override
    public void success(ConsumerRecord<String, String> record, Consumer<String, String> consumer) {
        clock.note(null);
    }

    @Override
    public void success(ConsumerRecords<String, String> records, Consumer<String, String> consumer) {
        records.forEach(record -> clock.note(null));
    }
}
