package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.semel.Delivery;
import dev.semel.Inbox;
import dev.semel.Semel;
import dev.semel.kafka.internal.MessageIds;
import dev.semel.store.MemoryStore;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Records that Kafka Streams makes from one, and that inherit its headers. */
class SplitRecordTest {
    @TempDir
    Path state;

    static final class Lines extends ContextualProcessor<String, String, String, String> {
        @Override
        public void process(Record<String, String> order) {
            String[] lines = order.value().split(",", -1);
            for (int n = 0; n < lines.length; n++) {
                context()
                        .forward(order.withValue(lines[n])
                                .withHeaders(IdempotentProducer.derivedHeaders(order.headers(), "line-" + n)));
            }
        }
    }

    /** What the topology makes of two copies of an order with three lines. */
    private Topic split(String order, UnaryOperator<KStream<String, String>> topology) {
        Topic orders = Topic.create(1);
        Topic lines = Topic.create(1);
        ProducerRecord<String, String> copy =
                IdempotentProducer.withId("order-1", new ProducerRecord<>(orders.name(), "key", order));
        orders.send(List.of(copy, copy));
        StreamsBuilder builder = new StreamsBuilder();
        topology.apply(builder.stream(orders.name(), Consumed.with(Serdes.String(), Serdes.String())))
                .to(lines.name(), Produced.with(Serdes.String(), Serdes.String()));
        Properties settings = new Properties();
        settings.putAll(Topic.client("application.id", orders.name(), "state.dir", state.toString()));
        try (KafkaStreams streams = new KafkaStreams(builder.build(), settings)) {
            streams.start();
            eventually(() -> assertThat(lines.size()).isEqualTo(6));
        }
        return lines;
    }

    @Test
    void withDerivedHeadersEachLineIsHandledOnceEvenIfTwoAreEqual() throws Exception {
        Topic lines = split("tea,tea,milk", orders -> orders.process(Lines::new));
        try (Service service = Service.on("SQLITE")) {
            service.own(Service.consumer(service.inbox(), lines).start());

            eventually(() -> assertThat(lines.committed(service.group)).isEqualTo(6));
            assertThat(service.effects()).containsExactly("tea", "tea", "milk");
        }
    }

    @Test
    void linesThatInheritedAnIdStallUntilTheConsumerDerivesTheirIds() throws Exception {
        Topic lines = split("tea,milk,jam", orders -> orders.flatMapValues(order -> List.of(order.split(","))));
        try (Service service = Service.on("SQLITE")) {
            try (InboxConsumer plain = Service.consumer(service.inbox(), lines).start()) {
                eventually(() -> assertThat(plain.stalls()).singleElement().matches(Stall::isGivenUp));
            }
            assertThat(service.effects()).containsExactly("tea");
        }
        try (Service service = Service.on("SQLITE")) {
            service.own(Service.consumer(service.inbox(), lines)
                    .ids(IdSource.<String, String>standard().and(ConsumerRecord::value))
                    .start());

            eventually(() -> assertThat(lines.committed(service.group)).isEqualTo(6));
            assertThat(service.effects()).containsExactly("tea", "milk", "jam");
        }
    }

    @Test
    void differentIdsAndPartsNeverGiveOneId() {
        List<String> texts = List.of("a", "a/1", "1", "a/a", "/", "1/1", "x".repeat(300), "x".repeat(301));

        Stream<String> derived = texts.stream()
                .flatMap(id -> Stream.concat(texts.stream(), Stream.of("", " ", "a ", "\"a\""))
                        .map(part -> IdempotentProducer.derivedHeaders(
                                MessageIds.copyWithId(id, new RecordHeaders()), part)))
                .map(MessageIds::standard);

        assertThat(derived).hasSize(96).doesNotHaveDuplicates();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> IdempotentProducer.derivedHeaders(new RecordHeaders(), "part"))
                .withMessageContaining("no message ID");
    }

    @Test
    void aMessageThatIsTakenForACopyIsLogged() {
        try (Child inbox = ChildJvm.of(Dropping.class).start()) {
            assertThat(inbox.awaitExit()).isZero();

            assertThat(inbox.lines())
                    .filteredOn(line -> line.contains("dropped"))
                    .satisfiesExactly(
                            line -> assertThat(line).contains("INFO", "\"order-1\"", "the same content"),
                            line -> assertThat(line).contains("WARN", "\"order-1\"", "other content", "derive an ID"));
        }
    }

    static final class Dropping {
        private Dropping() {}

        public static void main(String[] arguments) {
            try (Semel semel = Semel.builder(MemoryStore.create()).build()) {
                Inbox<Integer> inbox =
                        Inbox.builder(semel, "billing").ignoreContent().handleLeased((attempt, line) -> {});
                inbox.receive(Stream.of(1, 1, 1, 2, 3)
                        .map(line -> Delivery.of("order-1", line).content(new byte[line]))
                        .toList());
            }
        }
    }
}
