package dev.semel.spring.internal.result;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.semel.Codec;
import dev.semel.spring.JsonCodecs;
import dev.semel.spring.internal.Libraries;
import java.lang.reflect.Type;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.function.SingletonSupplier;

/** Finds the application's JSON mapper: Jackson 3's on Boot 4, Jackson 2's on Boot 3.5. */
public record LazyMapperCodecs(Supplier<MapperCodecs> found) implements MapperCodecs {
    static final JsonInclude.Value ALL_BUT_NULL =
            JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS);

    /** Looks up the mapper on first use, since its modules may depend on beans that depend on Semel. */
    public static JsonCodecs codecs(BeanFactory beans) {
        return new LazyMapperCodecs(SingletonSupplier.of(() -> {
            MapperCodecs newer = Libraries.JACKSON_3 ? Jackson3Codecs.codecs(beans) : null;
            return newer == null ? Jackson2Codecs.codecs(beans) : newer;
        }));
    }

    /** Returns whether a mapper omits empty strings and lists, which would be null in a replay. */
    static boolean dropsValues(JsonInclude.Value inclusion) {
        return inclusion.getValueInclusion() == JsonInclude.Include.NON_EMPTY
                || inclusion.getValueInclusion() == JsonInclude.Include.NON_DEFAULT;
    }

    @Override
    public Codec<Object> unchecked(Type type, boolean asSent) {
        return found.get().unchecked(type, asSent);
    }

    @Override
    public Optional<Class<?>> unreadablePartOf(Type type) {
        return found.get().unreadablePartOf(type);
    }
}
