package dev.semel.bench.listener;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.kafka.IdSource;
import dev.semel.spring.Idempotent;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.integration.jdbc.metadata.JdbcMetadataStore;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.transaction.annotation.Transactional;

/**
 * Listeners as users write them, each once under the annotation and once with Spring Integration. A listener's ID is
 * also its topic and its group.
 */
@EnableAutoConfiguration
public class Billing {

    static final String PEER_PREFIX = "INT_";
    static final String SEEN = "1";

    static final String EACH = "${database}-each";
    static final String EACH_WITH_PEER = "${database}-each-peer";
    static final String BATCH = "${database}-batch";
    static final String BATCH_WITH_PEER = "${database}-batch-peer";

    private static final String INSERT = "INSERT INTO invoices (order_id) VALUES (?)";

    private final JdbcTemplate jdbc;
    private final JdbcMetadataStore peer;

    Billing(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
        peer = new JdbcMetadataStore(jdbc);
        peer.setTablePrefix(PEER_PREFIX);
        peer.afterPropertiesSet();
    }

    @KafkaListener(id = EACH, topics = EACH)
    @Idempotent(name = "each")
    @Transactional
    public void bill(ConsumerRecord<String, String> record) {
        jdbc.update(INSERT, record.key());
    }

    @KafkaListener(id = EACH_WITH_PEER, topics = EACH_WITH_PEER)
    @Transactional
    public void billWithPeer(ConsumerRecord<String, String> record) {
        if (isNew(record)) {
            jdbc.update(INSERT, record.key());
        }
    }

    @KafkaListener(id = BATCH, topics = BATCH, batch = "true")
    @Idempotent(name = "batch")
    @Transactional
    public void billAll(List<ConsumerRecord<String, String>> records) {
        insertAll(records);
    }

    @KafkaListener(id = BATCH_WITH_PEER, topics = BATCH_WITH_PEER, batch = "true")
    @Transactional
    public void billAllWithPeer(List<ConsumerRecord<String, String>> records) {
        insertAll(records.stream().filter(this::isNew).toList());
    }

    private void insertAll(List<ConsumerRecord<String, String>> records) {
        jdbc.batchUpdate(
                INSERT,
                records.stream().map(record -> new Object[] {record.key()}).toList());
    }

    private boolean isNew(ConsumerRecord<String, String> record) {
        String id = new String(record.headers().lastHeader(IdSource.HEADER).value(), UTF_8);
        return peer.putIfAbsent(id, SEEN) == null;
    }
}
