package dev.semel.spring.internal.value;

import dev.semel.spring.internal.TypeSet;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.springframework.util.ClassUtils;

/** How the values of a class are compared. The first kind that covers a class is its kind. */
enum ValueKind {
    TEXT(
            "java.lang.String",
            "java.lang.Character",
            "java.lang.AbstractStringBuilder",
            "java.nio.CharBuffer",
            "groovy.lang.GString",
            "org.apache.avro.util.Utf8"),
    FLAG("java.lang.Boolean"),
    CONSTANT("java.lang.Enum"),
    BYTES("[B"),
    BUFFER("java.nio.ByteBuffer"),
    DATE("java.util.Date"),
    CALENDAR("java.util.Calendar"),
    OPTIONAL("java.util.Optional"),
    /** A value whose text says all there is to it. Its subclasses are not the application's to choose. */
    PRINTED(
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
    /** Reading it would use it up, or it has yet to arrive. */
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
    /** It is behaviour, or keeps its state where fields do not show it. */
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

    /** The listed type that a class of this kind is or extends. */
    String listedNameOf(Class<?> type) {
        return types.nameOf(type);
    }

    static boolean isPlainContainer(Object value) {
        Class<?> type = value.getClass();
        return of(type) == CONTAINER
                || (of(type) == OWN_CONTAINER && !ComparedFields.of(type).hasAny());
    }

    /** Whether the fields of a collection's class are only the way that it keeps its elements. */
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
