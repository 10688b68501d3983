package dev.semel.kafka.internal.publisher;

import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.Publisher.Unsendable;
import dev.semel.kafka.internal.ClientSettings;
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
public final class PartitionAvailability {
    private final MinInSyncReplicas minInSync;

    /** A second instance of the application's partitioner, if it has one. */
    private final @Nullable Partitioner partitioner;

    public PartitionAvailability(Map<String, Object> settings) {
        minInSync = new MinInSyncReplicas(ClientSettings.forAdmin(settings));
        Map<String, Object> complete = new HashMap<>(settings);
        complete.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        complete.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
        partitioner = new AbstractConfig(ProducerConfig.configDef(), complete, false)
                .getConfiguredInstance(ProducerConfig.PARTITIONER_CLASS_CONFIG, Partitioner.class);
    }

    /** Returns the partitions that are known to accept no record, each with the refusal for its messages. */
    public Map<Integer, Exception> unavailable(List<PartitionInfo> partitions) {
        Map<Integer, Exception> unavailable = new HashMap<>();
        for (PartitionInfo info : partitions) {
            int inSync = info.inSyncReplicas().length;
            if (info.leader() == null || info.leader().isEmpty()) {
                unavailable.put(info.partition(), refusal(info, "has no leader"));
            } else if (inSync < info.replicas().length && inSync < minInSync.of(info.topic())) {
                unavailable.put(info.partition(), refusal(info, "has fewer replicas in sync than min.insync.replicas"));
            }
        }
        return unavailable;
    }

    private static Unsendable refusal(PartitionInfo info, String problem) {
        return Unsendable.forNow(
                "Partition " + info.partition() + " of " + info.topic() + " " + problem
                        + ". The message is sent automatically when the partition's brokers are back",
                null);
    }

    /** Returns the message's partition. A message that may go anywhere gets an available one, if there is any. */
    public int predictPartition(OutboxMessage message, List<PartitionInfo> partitions, Set<Integer> unavailable) {
        byte[] key = message.key();
        if (partitioner != null) {
            List<Node> leaders = partitions.stream()
                    .map(PartitionInfo::leader)
                    .filter(leader -> leader != null && !leader.isEmpty())
                    .distinct()
                    .toList();
            Cluster cluster = new Cluster(null, leaders, partitions, Set.of(), Set.of());
            return partitioner.partition(message.topic(), key, key, message.value(), message.value(), cluster);
        }
        if (key != null) {
            return Utils.toPositive(Utils.murmur2(key)) % partitions.size();
        }
        List<Integer> available = partitions.stream()
                .map(PartitionInfo::partition)
                .filter(partition -> !unavailable.contains(partition))
                .toList();
        int hash = message.id().hashCode();
        return available.isEmpty() ? 0 : available.get(Math.floorMod(hash, available.size()));
    }

    public void close() {
        minInSync.close();
        if (partitioner != null) {
            partitioner.close();
        }
    }
}
