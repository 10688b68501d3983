package dev.semel.spring.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Delivery;
import dev.semel.Inbox;
import dev.semel.KeyReusedException;
import dev.semel.Semel;
import dev.semel.Verdict;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import dev.semel.store.Store;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.messaging.support.MessageBuilder;
import org.springframework.test.util.ReflectionTestUtils;

/** Calls listeners as their container would, with each form of payload. */
class ListenerPayloadsTest {
    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT =
            Contexts.start(new String[0], List.of("semel.store=memory"), Listeners.class);

    static class Listeners {
        @KafkaListener(topics = "payments")
        @Idempotent(name = "message", key = "#message.headers['order']")
        void message(Message<String> message) {
            Runs.count(message.getHeaders().get("order", String.class));
        }

        @KafkaListener(topics = "payments")
        @Idempotent(name = "bytes", key = "#id")
        void bytes(@Payload Bytes payload, @Header("order") String id, MessageHeaders headers) {
            Runs.count(id);
        }

        @KafkaListener(topics = "payments")
        @Idempotent(name = "header", key = "#id")
        void header(
                @Payload String id,
                @Header String amount,
                @Header(KafkaHeaders.OFFSET) long offset,
                @Header("traceparent") String trace) {
            Runs.count(id);
        }

        @KafkaListener(topics = "payments")
        @Idempotent(name = "record", key = "#record.key()")
        void record(ConsumerRecord<String, String> record) {
            Runs.count(record.key());
        }
    }

    static Stream<Named<BiConsumer<String, String>>> listeners() {
        Listeners listeners = CONTEXT.getBean(Listeners.class);
        return Stream.of(
                Named.of(
                        "Message",
                        (id, text) -> listeners.message(MessageBuilder.withPayload(text)
                                .setHeader("order", id)
                                .setHeader("kafka_offset", Runs.count("offset"))
                                .build())),
                Named.of(
                        "a header of the application's",
                        (id, text) -> listeners.header(id, text, Runs.count("offset"), Runs.newKey())),
                Named.of("Bytes", (id, text) -> {
                    Bytes bytes = Bytes.wrap(text.getBytes(UTF_8));
                    if (Runs.of(id) > 0) {
                        assertThat(bytes.hashCode())
                                .as("the hash that it caches")
                                .isNotZero();
                    }
                    listeners.bytes(bytes, id, new MessageHeaders(null));
                }));
    }

    @ParameterizedTest
    @MethodSource("listeners")
    void skipsACopyAndRefusesAnotherMessageUnderTheSameId(BiConsumer<String, String> listener) {
        String id = Runs.newKey();
        listener.accept(id, "amount=10");
        listener.accept(id, "amount=10");

        assertThatThrownBy(() -> listener.accept(id, "amount=99")).isInstanceOf(KeyReusedException.class);
        assertThat(Runs.of(id)).isOne();
    }

    @Test
    void comparesAMessageThatTheFirstReleaseHandledAsThatReleaseDid() throws Exception {
        Listeners listeners = CONTEXT.getBean(Listeners.class);
        String id = Runs.newKey();
        handleInSchemeOne("record", id, List.of(id, "amount=10"));
        handleInSchemeOne("message", id, List.of());

        listeners.record(new ConsumerRecord<>("payments", 0, 0, id, "amount=10"));
        listeners.message(
                MessageBuilder.withPayload("amount=10").setHeader("order", id).build());

        assertThatThrownBy(() -> listeners.record(new ConsumerRecord<>("payments", 0, 1, id, "amount=99")))
                .isInstanceOf(KeyReusedException.class);
        assertThat(Runs.of(id)).isZero();
    }

    private static void handleInSchemeOne(String name, String id, Object content) throws Exception {
        byte[] digest = ReflectionTestUtils.invokeMethod(
                Class.forName("dev.semel.spring.internal.fingerprint.Scheme1Digest"), "of", content);
        try (Semel earlier = Semel.builder(CONTEXT.getBean(Store.class)).build()) {
            Inbox<String> inbox = Inbox.builder(earlier, name).handleLeased(operation -> {}, (attempt, message) -> {});
            assertThat(inbox.receive(List.of(Delivery.of(id, "").content(digest))))
                    .allMatch(Verdict::isDone);
        }
    }
}
