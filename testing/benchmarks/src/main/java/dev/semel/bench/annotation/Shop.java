package dev.semel.bench.annotation;

import dev.semel.bench.Workload;
import dev.semel.spring.Idempotent;
import java.util.function.Supplier;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.integration.jdbc.metadata.JdbcMetadataStore;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** A service as users write it, with each method once under the annotation and once under Spring Integration. */
@EnableAutoConfiguration
public class Shop {

    static final String PEER_PREFIX = "INT_";
    private static final String RUNNING = "running";

    private final JdbcTemplate jdbc;
    private final JdbcMetadataStore peer;

    Shop(JdbcTemplate jdbc) {
        this.jdbc = jdbc;
        peer = new JdbcMetadataStore(jdbc);
        peer.setTablePrefix(PEER_PREFIX);
        peer.afterPropertiesSet();
    }

    @Transactional
    @Idempotent(name = "place", key = "#key")
    public String place(String key) {
        return insertOrder();
    }

    @Transactional
    @Idempotent(name = "place-optimistically", key = "#key", optimistic = true)
    public String placeOptimistically(String key) {
        return insertOrder();
    }

    @Transactional
    public String placeWithPeer(String key) {
        return withPeer(key, this::insertOrder);
    }

    @Transactional
    public String placeUnprotected(String key) {
        return insertOrder();
    }

    @Idempotent(name = "pay", key = "#key")
    public String pay(String key) {
        return Workload.RESULT;
    }

    public String payWithPeer(String key) {
        return withPeer(key, () -> Workload.RESULT);
    }

    private String insertOrder() {
        jdbc.update("INSERT INTO orders (cents) VALUES (?)", 1999);
        return Workload.RESULT;
    }

    private String withPeer(String key, Supplier<String> work) {
        String stored = peer.putIfAbsent(key, RUNNING);
        if (stored != null) {
            return stored;
        }
        String result = work.get();
        peer.replace(key, RUNNING, result);
        return result;
    }
}
