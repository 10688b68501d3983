package dev.semel.bench.outbox;

import dev.semel.bench.BacklogClock;
import dev.semel.bench.Contender;
import dev.semel.bench.Turn;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A connected producer, tuned for throughput, that sends records which are ready in memory. */
final class BareProducer implements Contender.Load, AutoCloseable {

    private final Producer<byte[], byte[]> producer;
    private final String topic;
    private final int backlog;
    private final int valueBytes;

    BareProducer(String address, String topic, int backlog, int valueBytes, int batchBytes) {
        this.topic = topic;
        this.backlog = backlog;
        this.valueBytes = valueBytes;
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                address,
                "acks",
                "all",
                "enable.idempotence",
                true,
                "batch.size",
                batchBytes,
                "linger.ms",
                5);
        producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    @Override
    public Turn run(Duration ignored) throws Exception {
        List<ProducerRecord<byte[], byte[]>> records = Event.random(backlog, valueBytes).stream()
                .map(event -> event.toRecord(topic))
                .toList();
        BacklogClock acks = new BacklogClock(backlog);
        records.forEach(record -> producer.send(record, (written, failure) -> acks.note(failure)));
        acks.awaitAll();
        return acks.turn();
    }

    @Override
    public void close() {
        producer.close();
    }
}
