package dev.semel.spring.internal.result;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.semel.Codec;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.support.StaticListableBeanFactory;

/** An application on either Boot line may have a Jackson 2 mapper with settings of its own. */
class Jackson2CodecsTest {
    private final ObjectMapper mapper = new ObjectMapper()
            .registerModule(new JavaTimeModule())
            .setTimeZone(TimeZone.getTimeZone("Europe/Paris"))
            .setDefaultPropertyInclusion(JsonInclude.Include.NON_EMPTY)
            .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
    private final MapperCodecs codecs = Jackson2Codecs.codecs(new StaticListableBeanFactory(Map.of("mapper", mapper)));

    record Booking(OffsetDateTime at, String note, List<String> extras, int points) {}

    interface Answer {}

    record Accepted(long id) implements Answer {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(Card.class))
    interface Means {}

    record Card(String number) implements Means {}

    static class Money {
        @JsonValue
        final BigDecimal amount;

        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        Money(BigDecimal amount) {
            this.amount = amount;
        }
    }

    record Known(
            @JsonTypeInfo(use = JsonTypeInfo.Id.NAME) @JsonSubTypes(@JsonSubTypes.Type(Accepted.class))
            List<Answer> named,

            @JsonDeserialize(as = Accepted.class) Answer narrowed,
            @JsonIgnore Answer ignored,
            Set<Means> means,
            EnumMap<TimeUnit, Means> byUnit,
            List<String> texts,
            Money money,
            Known next) {}

    static class Unconstructible {
        Unconstructible(int one, int other) {}
    }

    record Holder(Known readable, List<Unconstructible> parts) {}

    @Test
    void storesWhatTheSettingsLeaveOutOfResponsesWithoutChangingThem() throws Exception {
        Booking booking = new Booking(OffsetDateTime.parse("2026-01-02T03:04:05+08:00"), "", List.of(), 0);
        Codec<Booking> codec = codecs.of(Booking.class);

        assertThat(codec.decode(codec.encode(booking))).isEqualTo(booking);
        assertThat(mapper.writeValueAsString(booking)).doesNotContain("note");
    }

    @Test
    void readsAResultWhoseClassHasGainedAndLostAField() throws Exception {
        assertThat(codecs.of(Booking.class).decode("{\"note\": \"a\", \"dropped\": 1}".getBytes(UTF_8)))
                .isEqualTo(new Booking(null, "a", null, 0));
    }

    @Test
    void callsUnreadableOnlyWhatTheMapperHasNoWayToMake() {
        assertThat(codecs.unreadablePartOf(Known.class)).isEmpty();
        assertThat(codecs.unreadablePartOf(Holder.class)).contains(Unconstructible.class);
    }
}
