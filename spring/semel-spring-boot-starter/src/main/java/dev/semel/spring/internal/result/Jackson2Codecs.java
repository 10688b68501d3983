package dev.semel.spring.internal.result;

import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.deser.AbstractDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBase;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.deser.std.ContainerDeserializerBase;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.semel.Codec;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ClassUtils;

/** Stores results with Jackson 2. {@link Jackson3Codecs} repeats this code, since the two share no types. */
record Jackson2Codecs(ObjectMapper mapper, ObjectMapper keepingEmptyValues) implements MapperCodecs {

    static MapperCodecs codecs(BeanFactory beans) {
        ObjectMapper mapper = beans.getBeanProvider(ObjectMapper.class).getIfAvailable(Jackson2Codecs::defaultMapper);
        // A subclass of the mapper may not support copy().
        boolean copies = mapper.getClass() == ObjectMapper.class || mapper.getClass() == JsonMapper.class;
        return new Jackson2Codecs(
                mapper,
                copies
                                && LazyMapperCodecs.dropsValues(
                                        mapper.getSerializationConfig().getDefaultPropertyInclusion())
                        ? mapper.copy().setDefaultPropertyInclusion(LazyMapperCodecs.ALL_BUT_NULL)
                        : mapper);
    }

    /** Returns a mapper with Boot's default settings, for an application that has none. */
    private static ObjectMapper defaultMapper() {
        return new ObjectMapper().findAndRegisterModules().disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);
    }

    @Override
    public Codec<Object> unchecked(Type type, boolean asSent) {
        JavaType javaType = mapper.constructType(type);
        ObjectMapper writing = asSent ? mapper : keepingEmptyValues;
        // A replay must keep time offsets and every digit. Its class may also have gained or lost a field.
        ObjectReader reader = mapper.readerFor(javaType)
                .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .withoutFeatures(
                        DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE,
                        DeserializationFeature.FAIL_ON_IGNORED_PROPERTIES,
                        DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
                        DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
        // Only a container is written by its declared type: a bean written so would lose its subclass's properties.
        ObjectWriter writer = javaType.isContainerType() ? writing.writerFor(javaType) : writing.writer();
        if (!asSent) {
            writer = writer.without(SerializationFeature.WRITE_DATES_WITH_CONTEXT_TIME_ZONE)
                    .without(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS);
        }
        return Codec.of(
                writer.with(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)::writeValueAsBytes, reader::readValue);
    }

    @Override
    public Optional<Class<?>> unreadablePartOf(Type type) {
        JavaType root = mapper.constructType(type);
        DeserializationContext context = ((DefaultDeserializationContext) mapper.getDeserializationContext())
                .createDummyInstance(mapper.getDeserializationConfig());
        try {
            return Optional.ofNullable(findUnreadable(root, context.findRootValueDeserializer(root), new HashSet<>()));
        } catch (JsonMappingException e) {
            throw new IllegalArgumentException(
                    "The mapper cannot read " + type.getTypeName() + ": " + e.getOriginalMessage(), e);
        }
    }

    /** Returns a class that the mapper cannot construct. It skips values that are stored with their class's name. */
    private @Nullable Class<?> findUnreadable(JavaType type, @Nullable JsonDeserializer<?> reader, Set<Object> seen)
            throws JsonMappingException {
        if (reader == null || !seen.add(reader)) {
            return null;
        }
        if (reader instanceof ContainerDeserializerBase<?> container) {
            JavaType content = container.getContentType();
            return content.getTypeHandler() != null
                            || mapper.getDeserializationConfig().findTypeDeserializer(content) != null
                    ? null
                    : findUnreadable(content, container.getContentDeserializer(), seen);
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
                found = findUnreadable(property.getType(), property.getValueDeserializer(), seen);
            }
        }
        return found;
    }

    private static boolean canConstruct(ValueInstantiator creator) {
        return creator.canInstantiate() || creator.canCreateFromBigDecimal() || creator.canCreateFromBigInteger();
    }
}
