package dev.semel.id;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The examples of docs/ids.md. */
class IdDocExamplesTest {

    private final Store store = MemoryStore.create();

    @Test
    void snowflake() {
        Snowflake ids = Snowflake.builder(store).build(); // one for the application; close it at shutdown
        long id = ids.next();

        ids.close();
        assertThat(id).isPositive();
    }

    @Test
    void decodingAndRanges() {
        SnowflakeLayout layout = SnowflakeLayout.discord();
        SnowflakeLayout.Parts parts = layout.decode(175928847299117063L);
        // 2016-04-30T11:18:25.796Z, data centre 1, worker 0, sequence 7

        Instant start = Instant.parse("2016-04-30T11:00:00Z");
        SnowflakeLayout.Range hour = layout.range(start, start.plus(Duration.ofHours(1)));
        // WHERE id BETWEEN hour.first() AND hour.last()

        assertThat(parts).isEqualTo(new SnowflakeLayout.Parts(Instant.parse("2016-04-30T11:18:25.796Z"), 1, 0, 7));
        assertThat(175928847299117063L).isBetween(hour.first(), hour.last());
    }

    @Test
    void fixedWorker() {
        Snowflake ids = Snowflake.fixedWorker(1, 7).build(); // data centre 1, worker 7

        assertThat(ids.layout().decode(ids.next()))
                .extracting("dataCentre", "worker")
                .containsExactly(1, 7);
    }

    @Test
    void uuids() {
        UUID key = Uuids.v7();
        UUID token = Uuids.v4();
        Instant created = Uuids.timeOf(key);

        assertThat(token.version()).isEqualTo(4);
        assertThat(created).isBeforeOrEqualTo(Instant.now());
    }

    @Test
    void sequences() {
        Sequence orders = Sequence.builder(store, "orders").startAt(10_000).build();
        Sequence tickets = Sequence.builder(store, "tickets").strict().build();
        long number = orders.next();

        assertThat(number).isEqualTo(10_000);
        assertThat(tickets.next()).isEqualTo(1);
    }
}
