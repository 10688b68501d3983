package dev.semel.spring.internal.value;

import dev.semel.spring.internal.TypeSet;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.springframework.util.ClassUtils;

/** How the values of a class are compared. A class has the first kind that lists it or one of its supertypes. */
enum ValueKind {
    TEXT(
            "java.lang.String",
            "java.lang.Character",
            "java.lang.AbstractStringBuilder",
            "java.nio.CharBuffer",
            "groovy.lang.GString",
            "org.apache.avro.util.Utf8"),
    BOOLEAN("java.lang.Boolean"),
    ENUM("java.lang.Enum"),
    BYTES("[B"),
    BUFFER("java.nio.ByteBuffer"),
    DATE("java.util.Date"),
    CALENDAR("java.util.Calendar"),
    OPTIONAL("java.util.Optional"),
    /** A value that its {@code toString()} fully describes. The application does not choose its subclass. */
    AS_STRING(
            "java.io.File",
            "java.lang.Class",
            "java.net.URI",
            "java.net.URL",
            "java.nio.charset.Charset",
            "java.nio.file.Path",
            "java.time.ZoneId",
            "java.util.BitSet",
            "java.util.Currency",
            "java.util.Locale",
            "java.util.OptionalDouble",
            "java.util.OptionalInt",
            "java.util.OptionalLong",
            "java.util.UUID",
            "java.util.concurrent.atomic.AtomicBoolean",
            "javax.xml.datatype.XMLGregorianCalendar",
            "org.springframework.util.MimeType"),
    JSON_TREE("com.fasterxml.jackson.databind.JsonNode", "tools.jackson.databind.JsonNode"),
    MULTIPART_FILE("org.springframework.web.multipart.MultipartFile"),
    PART("jakarta.servlet.http.Part"),
    /** A value that can be read only once, or that has not arrived yet. */
    READ_ONCE(
            "java.io.InputStream",
            "java.io.Reader",
            "java.nio.channels.Channel",
            "java.util.Enumeration",
            "java.util.Iterator",
            "java.util.Spliterator",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Flow$Publisher",
            "java.util.concurrent.Future",
            "java.util.stream.BaseStream",
            "kotlin.sequences.Sequence",
            "kotlinx.coroutines.flow.Flow",
            "org.reactivestreams.Publisher",
            "org.springframework.core.io.InputStreamResource"),
    RESOURCE("org.springframework.core.io.InputStreamSource"),
    HTTP_ENTITY("org.springframework.http.HttpEntity"),
    HTTP_HEADERS("org.springframework.http.HttpHeaders"),
    MESSAGE("org.springframework.messaging.Message"),
    KAFKA_BYTES("org.apache.kafka.common.utils.Bytes"),
    KAFKA_RECORD("org.apache.kafka.clients.consumer.ConsumerRecord"),
    PROTOBUF(
            "com.google.protobuf.ByteString",
            "com.google.protobuf.MessageLite",
            "com.google.protobuf.MessageLite$Builder"),
    AVRO(
            "org.apache.avro.generic.GenericEnumSymbol",
            "org.apache.avro.generic.GenericFixed",
            "org.apache.avro.generic.IndexedRecord"),
    /** A function, or an object whose fields do not show its state. */
    NOT_DATA(
            "jakarta.servlet.ServletRequest",
            "java.lang.reflect.Proxy",
            "kotlin.Function",
            "kotlin.Lazy",
            "org.hibernate.proxy.HibernateProxy",
            "org.springframework.web.context.request.WebRequest"),
    NUMBER,
    TIME,
    ARRAY,
    /** A collection or a map of the JDK or a library, which holds only its elements. */
    CONTAINER,
    /** The application's own collection or map, whose fields count beside its elements. */
    OWN_CONTAINER,
    ENTRY,
    OBJECT;

    private static final TypeSet TEMPORAL =
            new TypeSet("java.time.temporal.TemporalAccessor", "java.time.temporal.TemporalAmount");
    private static final List<String> CONTAINER_LIBRARIES = List.of(
            "cn.hutool.",
            "com.alibaba.fastjson",
            "com.fasterxml.",
            "com.google.",
            "groovy.",
            "io.vavr.",
            "it.unimi.dsi.",
            "kotlin.",
            "kotlinx.",
            "org.apache.",
            "org.bson.",
            "org.eclipse.",
            "org.hibernate.",
            "org.springframework.",
            "scala.",
            "tools.jackson.");
    private static final ClassValue<ValueKind> KINDS = new ClassValue<>() {
        @Override
        protected ValueKind computeValue(Class<?> type) {
            return Arrays.stream(values())
                    .filter(kind -> kind.types.includes(type))
                    .findFirst()
                    .orElseGet(() -> ofUnlisted(type));
        }
    };

    @SuppressWarnings("ImmutableEnumChecker") // It only caches.
    private final TypeSet types;

    ValueKind(String... types) {
        this.types = new TypeSet(types);
    }

    static ValueKind of(Class<?> type) {
        return KINDS.get(type);
    }

    /** Returns the listed type that a class of this kind is or extends. */
    String listedNameOf(Class<?> type) {
        return types.nameOf(type);
    }

    static boolean isPlainContainer(Object value) {
        Class<?> type = value.getClass();
        return of(type) == CONTAINER
                || (of(type) == OWN_CONTAINER && !ComparedFields.of(type).hasAny());
    }

    /** Returns whether a collection's class is from a library, so that its fields only store its elements. */
    static boolean isFromContainerLibrary(Class<?> type) {
        return TypeSet.isFromJdk(type) || CONTAINER_LIBRARIES.stream().anyMatch(type.getName()::startsWith);
    }

    private static ValueKind ofUnlisted(Class<?> type) {
        if (type.isArray()) {
            return ARRAY;
        }
        if (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)) {
            return isFromContainerLibrary(type) ? CONTAINER : OWN_CONTAINER;
        }
        if (!TypeSet.isFromJdk(type)) {
            return type.isSynthetic() || type.getName().contains(ClassUtils.CGLIB_CLASS_SEPARATOR) ? NOT_DATA : OBJECT;
        }
        if (Number.class.isAssignableFrom(type)) {
            return NUMBER;
        }
        if (Map.Entry.class.isAssignableFrom(type)) {
            return ENTRY;
        }
        return TEMPORAL.includes(type) ? TIME : NOT_DATA;
    }
}
