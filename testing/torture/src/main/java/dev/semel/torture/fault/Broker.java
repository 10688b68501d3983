package dev.semel.torture.fault;

import dev.semel.testing.KafkaBroker;
import dev.semel.torture.harness.Workspace;
import dev.semel.torture.node.Events;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** A Kafka broker in a process of its own, with the scenario's topic. */
public final class Broker implements FaultTarget, AutoCloseable {
    private static final int PARTITIONS = 6;

    private final KafkaBroker kafka = KafkaBroker.start();
    private final Workspace workspace;
    private final Admin admin;

    public Broker(Workspace workspace) {
        this.workspace = workspace;
        this.admin = Admin.create(Map.of("bootstrap.servers", kafka.address()));
        await(admin.createTopics(List.of(new NewTopic(Events.TOPIC, PARTITIONS, (short) 1)))
                .all());
    }

    public String address() {
        return kafka.address();
    }

    /** Whether the consumers have committed the end of every partition. */
    public boolean isConsumed() {
        requireAlive();
        Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            latest.put(new TopicPartition(Events.TOPIC, partition), OffsetSpec.latest());
        }
        try {
            var committed = await(admin.listConsumerGroupOffsets(Events.GROUP).partitionsToOffsetAndMetadata());
            return await(admin.listOffsets(latest).all()).entrySet().stream().allMatch(end -> {
                OffsetAndMetadata position = committed.get(end.getKey());
                return (position == null ? 0 : position.offset())
                        >= end.getValue().offset();
            });
        } catch (CompletionException e) {
            if (e.getCause() instanceof RetriableException) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public List<Fault> faults() {
        return List.of(Fault.BROKER_RESTART);
    }

    @Override
    public Duration faultInterval() {
        return Duration.ofSeconds(40);
    }

    @Override
    public boolean inject(Fault fault, SplittableRandom random) {
        requireAlive();
        kill();
        kafka.restart();
        return true;
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        kill();
        kafka.close();
    }

    @Override
    public String toString() {
        return "broker";
    }

    private void kill() {
        kafka.kill();
        workspace.log("broker", kafka.process().lines());
    }

    private void requireAlive() {
        if (!kafka.process().isAlive()) {
            throw new IllegalStateException("The broker died by itself");
        }
    }

    private static <T> T await(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }
}
