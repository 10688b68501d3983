package dev.semel.spring.internal.result;

import dev.semel.Codec;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.deser.AbstractDeserializer;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.std.ContainerDeserializerBase;
import tools.jackson.databind.json.JsonMapper;

/** Does what {@link Jackson2Codecs} does, for Jackson 3. It is loaded only where Jackson 3 is present. */
record Jackson3Codecs(JsonMapper mapper, JsonMapper keepingEmptyValues) implements MapperCodecs {

    static @Nullable MapperCodecs codecs(BeanFactory beans) {
        JsonMapper mapper = beans.getBeanProvider(JsonMapper.class).getIfAvailable();
        if (mapper == null) {
            return null;
        }
        return new Jackson3Codecs(
                mapper,
                LazyMapperCodecs.dropsValues(mapper.serializationConfig().getDefaultPropertyInclusion())
                        ? mapper.rebuild()
                                .changeDefaultPropertyInclusion(given -> LazyMapperCodecs.ALL_BUT_NULL)
                                .build()
                        : mapper);
    }

    @Override
    public Codec<Object> unchecked(Type type, boolean asSent) {
        JavaType javaType = mapper.constructType(type);
        JsonMapper writing = asSent ? mapper : keepingEmptyValues;
        ObjectReader reader = mapper.readerFor(javaType)
                .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .without(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .withoutFeatures(
                        DeserializationFeature.FAIL_ON_IGNORED_PROPERTIES,
                        DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                        DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
        ObjectWriter writer = javaType.isContainerType() ? writing.writerFor(javaType) : writing.writer();
        if (!asSent) {
            writer = writer.without(DateTimeFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE)
                    .without(DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS);
        }
        return Codec.of(writer.with(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)::writeValueAsBytes, reader::readValue);
    }

    @Override
    public Optional<Class<?>> unreadablePartOf(Type type) {
        JavaType root = mapper.constructType(type);
        DeserializationContext context = mapper._deserializationContext();
        try {
            return Optional.ofNullable(
                    findUnreadable(context, root, context.findRootValueDeserializer(root), new HashSet<>()));
        } catch (DatabindException e) {
            throw new IllegalArgumentException(
                    "The mapper cannot read " + type.getTypeName() + ": " + e.getOriginalMessage(), e);
        }
    }

    private static @Nullable Class<?> findUnreadable(
            DeserializationContext context, JavaType type, @Nullable ValueDeserializer<?> reader, Set<Object> seen) {
        if (reader == null || !seen.add(reader)) {
            return null;
        }
        if (reader instanceof ContainerDeserializerBase<?> container) {
            JavaType content = container.getContentType();
            return content.getTypeHandler() != null || context.findTypeDeserializer(content) != null
                    ? null
                    : findUnreadable(context, content, container.getContentDeserializer(), seen);
        }
        if (!(reader instanceof BeanDeserializerBase bean)) {
            return reader instanceof AbstractDeserializer ? type.getRawClass() : null;
        }
        if (!canConstruct(bean.getValueInstantiator()) && !ClassUtils.isInnerClass(type.getRawClass())) {
            return type.getRawClass();
        }
        Class<?> found = null;
        for (Iterator<SettableBeanProperty> all = bean.properties(); found == null && all.hasNext(); ) {
            SettableBeanProperty property = all.next();
            if (!property.hasValueTypeDeserializer() && !property.isIgnorable()) {
                found = findUnreadable(context, property.getType(), property.getValueDeserializer(), seen);
            }
        }
        return found;
    }

    private static boolean canConstruct(ValueInstantiator creator) {
        return creator.canInstantiate() || creator.canCreateFromBigDecimal() || creator.canCreateFromBigInteger();
    }
}
