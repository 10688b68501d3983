package dev.semel.spring.internal.fingerprint;

import dev.semel.internal.Sha256;
import dev.semel.spring.internal.TypeSet;
import dev.semel.spring.internal.value.JsonTrees;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpEntity;
import org.springframework.util.ClassUtils;
import org.springframework.util.CollectionUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.multipart.MultipartFile;

/**
 * Digests arguments in scheme 1. Records that release 0.1.0 stored are compared with this digest, so it must never
 * change.
 *
 * <p>It reads fields rather than asking the JSON mapper, whose output follows its version and settings, and which
 * leaves out whatever is hidden from responses. Class names, the order of fields, maps and sets, and null fields make
 * no difference, so a class may be renamed or gain an optional field between releases.
 */
public final class Scheme1Digest {
    private static final int MAX_DEPTH = 64;
    private static final int MAX_VALUES = 1_000_000;
    private static final TypeSet TEXT = new TypeSet(
            "java.lang.CharSequence",
            "java.lang.Character",
            "java.io.File",
            "java.net.URI",
            "java.net.URL",
            "java.nio.charset.Charset",
            "java.nio.file.Path",
            "java.time.ZoneId",
            "java.time.temporal.TemporalAccessor",
            "java.time.temporal.TemporalAmount",
            "java.util.Currency",
            "java.util.Locale",
            "java.util.OptionalInt",
            "java.util.OptionalLong",
            "java.util.UUID",
            "org.springframework.util.MimeType");
    private static final TypeSet JSON_TREE =
            new TypeSet("com.fasterxml.jackson.databind.JsonNode", "tools.jackson.databind.JsonNode");
    private static final TypeSet UPLOAD = new TypeSet("org.springframework.web.multipart.MultipartFile");
    private static final TypeSet ENTITY = new TypeSet("org.springframework.http.HttpEntity");

    private int values;

    private Scheme1Digest() {}

    /**
     * Returns the SHA-256 digest of a value.
     *
     * @throws IllegalArgumentException if it holds something that is not data, or is too deep or too large
     */
    public static byte[] of(@Nullable Object value) {
        return new Scheme1Digest().digest(value, 0);
    }

    private byte[] digest(@Nullable Object given, int depth) {
        if (depth > MAX_DEPTH || ++values > MAX_VALUES) {
            throw new IllegalArgumentException("its arguments refer to themselves, nest deeper than " + MAX_DEPTH
                    + " levels or hold more than " + MAX_VALUES + " values");
        }
        Object value = present(given);
        if (value == null) {
            return tagged('0').digest();
        }
        byte[] scalar = scalar(value);
        return scalar == null ? composite(value, depth + 1) : scalar;
    }

    @SuppressWarnings("JavaUtilDate") // java.sql.Date refuses toInstant().
    private static byte @Nullable [] scalar(Object value) {
        if (value instanceof byte[] bytes) {
            return tagged('b').digest(bytes);
        }
        if (value instanceof Boolean flag) {
            return tagged(flag ? 't' : 'f').digest();
        }
        if (value instanceof Number number && TypeSet.isFromJdk(number.getClass())) {
            return text('n', exact(number));
        }
        if (value instanceof Enum<?> constant) {
            return text('s', constant.name());
        }
        if (value instanceof Date date) {
            Instant instant = date instanceof Timestamp ? date.toInstant() : Instant.ofEpochMilli(date.getTime());
            return text('s', instant.toString());
        }
        return TEXT.includes(value.getClass()) ? text('s', value.toString()) : null;
    }

    private byte[] composite(Object value, int depth) {
        Class<?> type = value.getClass();
        if (JSON_TREE.includes(type)) {
            return digest(JsonTrees.read(value), depth);
        }
        if (UPLOAD.includes(type)) {
            return digest(contentOfUpload(value), depth);
        }
        if (ENTITY.includes(type)) {
            return digest(((HttpEntity<?>) value).getBody(), depth);
        }
        if (value instanceof Map<?, ?> map) {
            return members(map, depth);
        }
        if (value instanceof Set<?> set) {
            return sorted('<', set.stream().map(element -> digest(element, depth)));
        }
        if (value instanceof Collection<?> || type.isArray()) {
            MessageDigest digest = tagged('[');
            Collection<?> elements = value instanceof Collection<?> list ? list : CollectionUtils.arrayToList(value);
            elements.forEach(element -> digest.update(digest(element, depth)));
            return digest.digest();
        }
        return members(fieldsOf(value), depth);
    }

    private byte[] members(Map<?, ?> members, int depth) {
        List<byte[]> digests = new ArrayList<>();
        members.forEach((name, value) -> {
            MessageDigest member = tagged(':');
            member.update(digest(name, depth));
            digests.add(member.digest(digest(value, depth)));
        });
        return sorted('{', digests.stream());
    }

    private static Object contentOfUpload(Object upload) {
        MultipartFile file = (MultipartFile) upload;
        MessageDigest digest = tagged('b');
        try (InputStream content = file.getInputStream()) {
            content.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        } catch (IOException e) {
            throw new UncheckedIOException("Could not read an uploaded file", e);
        }
        return Arrays.asList(file.getOriginalFilename(), file.getContentType(), digest.digest());
    }

    private static byte[] sorted(char tag, Stream<byte[]> digests) {
        MessageDigest digest = tagged(tag);
        digests.sorted(Arrays::compareUnsigned).forEachOrdered(digest::update);
        return digest.digest();
    }

    private static Map<String, Object> fieldsOf(Object value) {
        List<Field> state = new ArrayList<>();
        Class<?> type = value.getClass();
        do {
            if (TypeSet.isFromJdk(type) || type.isSynthetic() || isProxy(type)) {
                throw incomparable(value);
            }
            for (Field field : type.getDeclaredFields()) {
                if (!field.isSynthetic() && !Modifier.isStatic(field.getModifiers())) {
                    state.add(field);
                }
            }
            type = type.getSuperclass();
        } while (type != Object.class && type != Record.class && type != Number.class);
        // Some collections keep all that they hold in transient fields.
        if (state.removeIf(field -> Modifier.isTransient(field.getModifiers())) && state.isEmpty()) {
            throw incomparable(value);
        }
        Map<String, Object> fields = new HashMap<>();
        state.forEach(field -> addField(field, value, fields));
        return fields;
    }

    private static IllegalArgumentException incomparable(Object value) {
        return new IllegalArgumentException(
                "its arguments hold a " + value.getClass().getName() + ", which cannot be compared by value");
    }

    private static void addField(Field field, Object owner, Map<String, Object> fields) {
        ReflectionUtils.makeAccessible(field);
        Object value = present(ReflectionUtils.getField(field, owner));
        if (value != null) {
            // A subclass may hide a field of its parent, and both count.
            fields.merge(field.getName(), value, List::of);
        }
    }

    private static @Nullable Object present(@Nullable Object value) {
        return value instanceof Optional<?> optional ? optional.orElse(null) : value;
    }

    /** A lazy JPA reference keeps its state elsewhere, so all of one class would look alike. */
    private static boolean isProxy(Class<?> type) {
        return type.getName().contains("$HibernateProxy") || type.getName().contains(ClassUtils.CGLIB_CLASS_SEPARATOR);
    }

    /**
     * Gives equal numbers one text, whatever their type and scale. A double is read by its bits, as its text varies by
     * JDK.
     */
    private static String exact(Number number) {
        if (number instanceof Double || number instanceof Float) {
            double value = number.doubleValue();
            return Double.isFinite(value) ? exact(new BigDecimal(value)) : number.toString();
        }
        BigDecimal decimal = new BigDecimal(number.toString()).stripTrailingZeros();
        return decimal.unscaledValue() + "e" + -(long) decimal.scale();
    }

    /** Digests UTF-16 units, because UTF-8 would encode every unpaired surrogate the same way. */
    private static byte[] text(char tag, String text) {
        ByteBuffer units = ByteBuffer.allocate(text.length() * Character.BYTES);
        units.asCharBuffer().put(text);
        return tagged(tag).digest(units.array());
    }

    private static MessageDigest tagged(char tag) {
        MessageDigest digest = Sha256.newDigest();
        digest.update((byte) tag);
        return digest;
    }
}
