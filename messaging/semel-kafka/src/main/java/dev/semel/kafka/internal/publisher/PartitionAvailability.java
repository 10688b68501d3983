package dev.semel.kafka.internal.publisher;

import dev.semel.kafka.internal.ClientSettings;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.Publisher.Unsendable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Knows which partitions cannot be written, and to which a relay's producer would send a message. */
final class PartitionAvailability {
    private final MinInSyncReplicas minimums;

    /** A second instance of the application's own, if it has one. */
    private final @Nullable Partitioner partitioner;

    PartitionAvailability(Map<String, Object> settings) {
        minimums = new MinInSyncReplicas(ClientSettings.ofRelaysAdmin(settings));
        Map<String, Object> complete = new HashMap<>(settings);
        complete.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        complete.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        partitioner = new AbstractConfig(ProducerConfig.configDef(), complete, false)
                .getConfiguredInstance(ProducerConfig.PARTITIONER_CLASS_CONFIG, Partitioner.class);
    }

    /** Those of a topic's partitions that are known to take no record, each with the refusal for its messages. */
    Map<Integer, Exception> down(List<PartitionInfo> layout) {
        Map<Integer, Exception> down = new HashMap<>();
        for (PartitionInfo info : layout) {
            int inSync = info.inSyncReplicas().length;
            if (info.leader() == null || info.leader().isEmpty()) {
                down.put(info.partition(), refusal(info, "has no leader"));
            } else if (inSync < info.replicas().length && inSync < minimums.of(info.topic())) {
                down.put(info.partition(), refusal(info, "has fewer replicas in sync than min.insync.replicas"));
            }
        }
        return down;
    }

    private static Unsendable refusal(PartitionInfo info, String ailment) {
        return Unsendable.forNow(
                "Partition " + info.partition() + " of " + info.topic() + " " + ailment
                        + ". The message leaves by itself once the partition's brokers are back",
                null);
    }

    /** The message's partition. One that may go anywhere gets a partition that is up, if there is any. */
    int foresee(OutboxMessage message, List<PartitionInfo> layout, Set<Integer> down) {
        byte[] key = message.key();
        if (partitioner != null) {
            Cluster cluster = new Cluster(null, leadersOf(layout), layout, Set.of(), Set.of());
            return partitioner.partition(message.topic(), key, key, message.value(), message.value(), cluster);
        }
        if (key != null) {
            return Utils.toPositive(Utils.murmur2(key)) % layout.size();
        }
        List<Integer> up = layout.stream()
                .map(PartitionInfo::partition)
                .filter(partition -> !down.contains(partition))
                .toList();
        return up.isEmpty() ? 0 : up.get(Math.floorMod(message.id().hashCode(), up.size()));
    }

    private static List<Node> leadersOf(List<PartitionInfo> layout) {
        return layout.stream()
                .map(PartitionInfo::leader)
                .filter(leader -> leader != null && !leader.isEmpty())
                .distinct()
                .toList();
    }

    void close() {
        minimums.close();
        if (partitioner != null) {
            partitioner.close();
        }
    }
}
