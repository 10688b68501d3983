package dev.semel.bench;

import static java.util.stream.Collectors.toMap;

import dev.semel.testing.KafkaBroker;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** A private Kafka broker and its topics. */
public final class Broker implements AutoCloseable {

    public static final int PARTITIONS = 8;

    /** A test's broker would have only the quick compiler, and so would slow the fastest contender most. */
    private final KafkaBroker broker = KafkaBroker.start("-XX:TieredStopAtLevel=4", "-Xms1g", "-Xmx1g");

    private final Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address()));

    public String address() {
        return broker.address();
    }

    /** Returns once every partition answers. */
    public void create(String topic) throws Exception {
        admin.createTopics(List.of(new NewTopic(topic, PARTITIONS, (short) 1)))
                .all()
                .get();
        for (int tries = 1; ; tries++) {
            try {
                recordsIn(topic);
                return;
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof RetriableException) || tries == 100) {
                    throw e;
                }
                Thread.sleep(100);
            }
        }
    }

    public long recordsIn(String topic) throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> ends = IntStream.range(0, PARTITIONS)
                .boxed()
                .collect(toMap(partition -> new TopicPartition(topic, partition), partition -> OffsetSpec.latest()));
        return admin.listOffsets(ends).all().get().values().stream()
                .mapToLong(end -> end.offset())
                .sum();
    }

    @Override
    public void close() {
        try (broker) {
            admin.close();
        }
    }
}
