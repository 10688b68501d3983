package dev.semel.bench.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.bench.Workload;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.kafka.IdSource;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** What both contenders send: a random key, a value, and a random ID in a header. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Event(String id, String key, byte[] value) {

    /** The values are random, so that no database saves work by compressing them. */
    static List<Event> random(int count, int valueBytes) {
        byte[] value = new byte[valueBytes];
        ThreadLocalRandom.current().nextBytes(value);
        return Stream.generate(() -> new Event(Workload.randomKey(), Workload.randomKey(), value))
                .limit(count)
                .toList();
    }

    OutboxMessage toMessage(String topic) {
        return OutboxMessage.ofBytes(topic, key.getBytes(UTF_8), value).id(id);
    }

    ProducerRecord<byte[], byte[]> toRecord(String topic) {
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, key.getBytes(UTF_8), value);
        record.headers().add(IdSource.HEADER, id.getBytes(UTF_8));
        return record;
    }
}
