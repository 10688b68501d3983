package dev.semel.spring.internal.boot;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.semel.Codec;
import dev.semel.spring.JsonCodecs;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Finds the application's JSON mapper: Jackson 3's on Boot 4, Jackson 2's on Boot 3.5. */
final class Mappers {
    private static final boolean JACKSON_3 =
            ClassUtils.isPresent("tools.jackson.databind.json.JsonMapper", Mappers.class.getClassLoader());

    private Mappers() {}

    /** Looks only when the first codec is made, since a mapper's modules may depend on beans that depend on Semel. */
    static JsonCodecs codecs(BeanFactory beans) {
        Supplier<JsonCodecs> found = SingletonSupplier.of(() -> {
            JsonCodecs newer = JACKSON_3 ? Jackson3.codecs(beans) : null;
            return newer == null ? jackson2(beans) : newer;
        });
        return type -> found.get().forType(type);
    }

    private static JsonCodecs jackson2(BeanFactory beans) {
        ObjectMapper mapper = beans.getBeanProvider(ObjectMapper.class).getIfAvailable(Mappers::standIn);
        return type -> {
            JavaType javaType = mapper.constructType(type);
            // A replay must equal the first result, so it keeps its offset and every digit.
            ObjectReader reader = mapper.readerFor(javaType)
                    .without(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                    .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
            // Only a container is written by its declared type: a bean written so would lose its subclass's properties.
            ObjectWriter writer = javaType.isContainerType() ? mapper.writerFor(javaType) : mapper.writer();
            return Codec.of(
                    writer.with(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)::writeValueAsBytes, reader::readValue);
        };
    }

    /** For an application that has no mapper, with the settings that Boot would give one. */
    private static ObjectMapper standIn() {
        return new ObjectMapper()
                .findAndRegisterModules()
                .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    }
}
