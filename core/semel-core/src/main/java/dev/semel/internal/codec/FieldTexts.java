package dev.semel.internal.codec;

import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Currency;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes a field's value as named texts, and reads it back. The parts of a record or a collection have names that
 * extend its own. Only the field's declared type says what is made, never the texts.
 */
final class FieldTexts {
    private static final int MAX_DEPTH = 8;
    private static final int MAX_ELEMENTS = 1_000;
    private static final Map<Class<?>, Function<String, Object>> PARSERS = Map.ofEntries(
            Map.entry(String.class, text -> text),
            Map.entry(Boolean.class, Boolean::valueOf),
            Map.entry(Character.class, text -> text.charAt(0)),
            Map.entry(Byte.class, Byte::valueOf),
            Map.entry(Short.class, Short::valueOf),
            Map.entry(Integer.class, Integer::valueOf),
            Map.entry(Long.class, Long::valueOf),
            Map.entry(Float.class, Float::valueOf),
            Map.entry(Double.class, Double::valueOf),
            Map.entry(BigDecimal.class, BigDecimal::new),
            Map.entry(BigInteger.class, BigInteger::new),
            Map.entry(Currency.class, Currency::getInstance),
            Map.entry(Duration.class, Duration::parse),
            Map.entry(Instant.class, Instant::parse),
            Map.entry(LocalDate.class, LocalDate::parse),
            Map.entry(LocalDateTime.class, LocalDateTime::parse),
            Map.entry(LocalTime.class, LocalTime::parse),
            Map.entry(OffsetDateTime.class, OffsetDateTime::parse),
            Map.entry(Period.class, Period::parse),
            Map.entry(URI.class, URI::create),
            Map.entry(UUID.class, UUID::fromString),
            Map.entry(YearMonth.class, YearMonth::parse),
            Map.entry(ZonedDateTime.class, ZonedDateTime::parse));

    private final Map<String, String> texts;

    FieldTexts(Map<String, String> texts) {
        this.texts = texts;
    }

    /** Writes nothing for null, nor for what it could not read back. */
    void write(String name, Type type, @Nullable Object value) throws ReflectiveOperationException {
        if (value == null || name.chars().filter(c -> c == '/').count() > MAX_DEPTH) {
            return;
        }
        Class<?> raw = classOf(type);
        if (raw.isEnum()) {
            texts.put(name, ((Enum<?>) value).name());
        } else if (PARSERS.containsKey(raw)) {
            texts.put(name, value.toString());
        } else if (raw.isRecord()) {
            texts.put(name, "");
            for (RecordComponent part : raw.getRecordComponents()) {
                Method accessor = part.getAccessor();
                accessor.trySetAccessible();
                write(name + "/" + part.getName(), part.getGenericType(), accessor.invoke(value));
            }
        } else if (raw == Map.class) {
            writeAll(name, argumentOf(type, 0), ((Map<?, ?>) value).keySet());
            writeAll(name + "=", argumentOf(type, 1), ((Map<?, ?>) value).values());
        } else if (raw == List.class || raw == Set.class) {
            writeAll(name, argumentOf(type, 0), (Collection<?>) value);
        }
    }

    private void writeAll(String name, Type type, Collection<?> elements) throws ReflectiveOperationException {
        if (elements.size() <= MAX_ELEMENTS) {
            texts.put(name, Integer.toString(elements.size()));
            int index = 0;
            for (Object element : elements) {
                write(name + "/" + index++, type, element);
            }
        }
    }

    /** Null if nothing has this name. Throws unchecked exceptions too if the texts do not suit the type. */
    @Nullable
    Object read(String name, Type type) throws ReflectiveOperationException {
        String text = texts.get(name);
        if (text == null) {
            return null;
        }
        Class<?> raw = classOf(type);
        if (raw.isEnum()) {
            return Arrays.stream(raw.getEnumConstants())
                    .filter(constant -> ((Enum<?>) constant).name().equals(text))
                    .findFirst()
                    .orElseThrow();
        }
        if (raw.isRecord()) {
            return readRecord(name, raw);
        }
        if (raw == Map.class) {
            return readMap(name, type);
        }
        if (raw == List.class || raw == Set.class) {
            List<@Nullable Object> elements = readAll(name, argumentOf(type, 0));
            return raw == Set.class ? new LinkedHashSet<>(elements) : elements;
        }
        return Objects.requireNonNull(PARSERS.get(raw)).apply(text);
    }

    private Object readRecord(String name, Class<?> type) throws ReflectiveOperationException {
        RecordComponent[] parts = type.getRecordComponents();
        List<@Nullable Object> values = new ArrayList<>();
        for (RecordComponent part : parts) {
            values.add(read(name + "/" + part.getName(), part.getGenericType()));
        }
        Constructor<?> constructor = type.getDeclaredConstructor(
                Arrays.stream(parts).map(RecordComponent::getType).toArray(Class<?>[]::new));
        constructor.trySetAccessible();
        return constructor.newInstance(values.toArray());
    }

    private Object readMap(String name, Type type) throws ReflectiveOperationException {
        List<@Nullable Object> keys = readAll(name, argumentOf(type, 0));
        List<@Nullable Object> values = readAll(name + "=", argumentOf(type, 1));
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            map.put(keys.get(i), values.get(i));
        }
        return map;
    }

    private List<@Nullable Object> readAll(String name, Type type) throws ReflectiveOperationException {
        int size = Objects.checkIndex(Integer.parseInt(texts.getOrDefault(name, "")), MAX_ELEMENTS + 1);
        List<@Nullable Object> elements = new ArrayList<>(size);
        for (int i = 0; i < size; i++) {
            elements.add(read(name + "/" + i, type));
        }
        return elements;
    }

    private static Class<?> classOf(Type type) {
        Type raw = type instanceof ParameterizedType generic ? generic.getRawType() : type;
        return raw instanceof Class<?> known
                ? MethodType.methodType(known).wrap().returnType()
                : Object.class;
    }

    private static Type argumentOf(Type type, int index) {
        return type instanceof ParameterizedType generic ? generic.getActualTypeArguments()[index] : Object.class;
    }
}
