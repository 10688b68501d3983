package dev.semel.spring.internal.boot;

import dev.semel.Codec;
import dev.semel.spring.JsonCodecs;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.json.JsonMapper;

/** What {@link Mappers} does with Jackson 2, in a class that is loaded only where Jackson 3 is present. */
final class Jackson3 {
    private Jackson3() {}

    static @Nullable JsonCodecs codecs(BeanFactory beans) {
        JsonMapper mapper = beans.getBeanProvider(JsonMapper.class).getIfAvailable();
        return mapper == null ? null : type -> codec(mapper, mapper.constructType(type));
    }

    private static Codec<Object> codec(JsonMapper mapper, JavaType type) {
        ObjectReader reader = mapper.readerFor(type)
                .without(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
        ObjectWriter writer = type.isContainerType() ? mapper.writerFor(type) : mapper.writer();
        return Codec.of(writer.with(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)::writeValueAsBytes, reader::readValue);
    }
}
