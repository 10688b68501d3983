package dev.semel.bench.large;

import dev.semel.bench.peers.BoundKeys;
import dev.semel.spring.Idempotent;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.json.JsonMapper;

/** Methods that do no work, each once under the annotation and once under Spring Integration. */
@EnableAutoConfiguration
public class Warehouse {
    static final Basket BASKET = Basket.of(Basket.LARGE);

    private final JsonMapper json;
    private final BoundKeys peer;

    Warehouse(JdbcTemplate jdbc, JsonMapper json) {
        this.json = json;
        this.peer = new BoundKeys(jdbc, json);
    }

    @Idempotent(name = "take", key = "#key")
    public String take(String key, Basket basket) {
        return basket.customer();
    }

    public String takeWithPeer(String key, Basket basket) {
        return peer.run(key, json.writeValueAsBytes(basket), String.class, basket::customer);
    }

    @Idempotent(name = "pick", key = "#key")
    public Basket pick(String key) {
        return BASKET;
    }

    public Basket pickWithPeer(String key) {
        return peer.run(key, new byte[0], Basket.class, () -> BASKET);
    }

    @Transactional
    @Idempotent(name = "reserve", key = "#key")
    public Basket reserve(String key) {
        return BASKET;
    }

    @Transactional
    public Basket reserveWithPeer(String key) {
        return pickWithPeer(key);
    }
}
