package dev.semel.bench.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.bench.Workload;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.kafka.IdSource;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** What both contenders send: a random key, 200 bytes, and a random ID in a header. */
record Event(String id, String key) {

    private static final byte[] VALUE = Workload.RESULT.getBytes(UTF_8);

    static List<Event> random(int count) {
        return Stream.generate(() -> new Event(Workload.randomKey(), Workload.randomKey()))
                .limit(count)
                .toList();
    }

    OutboxMessage toMessage(String topic) {
        return OutboxMessage.ofBytes(topic, key.getBytes(UTF_8), VALUE).id(id);
    }

    ProducerRecord<byte[], byte[]> toRecord(String topic) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, key.getBytes(UTF_8), VALUE);
        record.headers().add(IdSource.HEADER, id.getBytes(UTF_8));
        return record;
    }
}
