package dev.semel.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.jdbc.internal.outbox.OutboxFormat;
import dev.semel.testing.Fuzz;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OutboxFormatFuzzTest {
    @Test
    void anyMessageReadsBackAsItWas() {
        Fuzz.run(300, fuzz -> {
            OutboxMessage message = message(fuzz);

            assertThat(fieldsOf(OutboxFormat.decode(OutboxFormat.encode(message), OutboxMessage::new)))
                    .isEqualTo(fieldsOf(message));
        });
    }

    @Test
    void aRowWhoseIdIsNotUtf8IsRefusedRatherThanSentUnderAnotherId() {
        byte[] row = OutboxFormat.encode(OutboxMessage.of("t", null, null).id("m"));
        row[1 + Integer.BYTES] = (byte) 0xff;

        assertThatThrownBy(() -> OutboxFormat.decode(row, OutboxMessage::new))
                .isInstanceOf(Publisher.Unsendable.class)
                .hasMessageContaining("damaged");
    }

    @Test
    void aDamagedRowIsRefusedUnlessItIsAnotherMessage() {
        Fuzz.run(6_000, Set.of("read", "refused"), fuzz -> {
            byte[] damaged = fuzz.mutate(OutboxFormat.encode(message(fuzz)));
            try {
                assertThat(OutboxFormat.encode(OutboxFormat.decode(damaged, OutboxMessage::new)))
                        .isEqualTo(damaged);
                return "read";
            } catch (Publisher.Unsendable e) {
                return "refused";
            }
        });
    }

    private static Object[] fieldsOf(OutboxMessage message) {
        Object[] headers = message.headers().stream()
                .map(header -> new Object[] {header.getKey(), header.getValue()})
                .toArray();
        return new Object[] {message.id(), message.topic(), message.key(), message.value(), headers};
    }

    private static OutboxMessage message(Fuzz fuzz) {
        OutboxMessage message = OutboxMessage.ofBytes(
                        "t" + fuzz.text("a.-", 3),
                        fuzz.oneIn(3) ? null : fuzz.bytes(3),
                        fuzz.oneIn(3) ? null : fuzz.bytes(9))
                .id("m" + fuzz.text("1é😀", 3));
        for (String name : fuzz.list(3, () -> fuzz.text("aé", 2))) {
            message = message.header(name, fuzz.bytes(3));
        }
        return message;
    }
}
