package dev.semel.spring.internal.method;

import dev.semel.Delivery;
import dev.semel.kafka.IdSource;
import dev.semel.spring.internal.declaration.KeyExpression;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.declaration.MethodExpressions;
import dev.semel.spring.internal.fingerprint.MethodFingerprint;
import dev.semel.spring.internal.fingerprint.Scheme1Digest;
import dev.semel.spring.internal.tenant.TenantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.log.LogAccessor;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.serializer.SerializationUtils;
import org.springframework.scheduling.annotation.Async;

/** Finds the records, and their IDs, among a Kafka listener's arguments. */
final class ListenerRecords {
    private static final int NONE = -1;
    private static final String UNREADABLE = "springDeserializerException";
    private static final LogAccessor LOG = new LogAccessor(ListenerRecords.class);

    private final MethodDeclaration declaration;
    private final MethodExpressions expressions;
    private final @Nullable SpelExpression key;
    private final int batchIndex;
    private final int recordIndex;
    private final MethodFingerprint fingerprint;
    private final TenantSource tenants;

    ListenerRecords(MethodDeclaration declaration, TenantSource tenants, BeanFactory beans) {
        this.declaration = declaration;
        expressions = new MethodExpressions(declaration, beans);
        this.tenants = tenants;
        key = expressions.parse("key", declaration.annotation().key());
        batchIndex = indexOf(ListenerRecords::isBatch);
        recordIndex = indexOf(type -> type.toClass() == ConsumerRecord.class);
        if (declaration.method().getReturnType() != void.class
                || indexOf(type -> Acknowledgment.class.isAssignableFrom(type.toClass())) != NONE) {
            throw declaration.refusal(
                    "is a listener, which is not called for duplicates, so it cannot return a value or"
                            + " take an Acknowledgment. Let the container commit, and send replies through the outbox");
        }
        if (indexOf(type -> Iterable.class.isAssignableFrom(type.toClass())) != batchIndex
                || (isBatch() && declaration.method().getParameterCount() > 1)) {
            throw declaration.refusal("takes a batch, which must be its one parameter, a List<ConsumerRecord<K, V>>");
        }
        if (Stream.of(declaration.method(), declaration.type())
                .flatMap(place ->
                        AnnotatedElementUtils.findMergedRepeatableAnnotations(place, KafkaListener.class).stream())
                .anyMatch(listener -> !listener.errorHandler().isEmpty())) {
            throw declaration.refusal("has an errorHandler, which could acknowledge a record that only has to wait."
                    + " Use a CommonErrorHandler bean instead");
        }
        if (declaration.has(Async.class)) {
            throw declaration.refusal("is a listener and @Async, so its record would be committed before it is handled."
                    + " Raise the listener's concurrency instead");
        }
        fingerprint = MethodFingerprint.ofListener(declaration, expressions, isBatch() ? batchIndex : recordIndex);
        if (key == null ? batchIndex == NONE && recordIndex == NONE : key.getAST() instanceof Literal) {
            throw declaration.refusal("cannot tell a record's ID. Take a ConsumerRecord, or give a key that varies");
        }
    }

    private static boolean isBatch(ResolvableType type) {
        return type.toClass() == List.class && type.getGeneric(0).toClass() == ConsumerRecord.class;
    }

    MethodDeclaration declaration() {
        return declaration;
    }

    boolean isBatch() {
        return batchIndex != NONE;
    }

    /** Returns the records of a call. If the listener takes only a payload, its arguments stand for one record. */
    List<?> in(@Nullable Object[] arguments) {
        if (isBatch()) {
            return (List<?>) Objects.requireNonNull(arguments[batchIndex]);
        }
        return List.of(recordIndex == NONE ? Arrays.asList(arguments) : Objects.requireNonNull(arguments[recordIndex]));
    }

    @Nullable
    Object[] argumentsFor(@Nullable Object[] arguments, List<Object> newRecords) {
        return isBatch() ? new Object[] {new ArrayList<>(newRecords)} : arguments;
    }

    /** In the expressions of a batch listener, the list's name stands for this record. */
    <M> Delivery<M> deliveryOf(@Nullable Object[] arguments, Object record, M message) {
        @Nullable Object[] own = isBatch() ? new Object[] {record} : arguments;
        EvaluationContext context = expressions.bind(own);
        IdSource<Object, Object> ids = key == null ? IdSource.standard() : ignored -> keyIn(context);
        if (!(record instanceof ConsumerRecord<?, ?> given)) {
            return withContent(Delivery.of(keyIn(context), message), own, context);
        }
        // An ErrorHandlingDeserializer passes null for a value that it could not read. That is not a tombstone.
        for (Header header : given.headers()) {
            if (header.key().startsWith(UNREADABLE)) {
                throw new IllegalArgumentException(
                        "The record could not be deserialized",
                        SerializationUtils.getExceptionFromHeader(given, header.key(), LOG));
            }
        }
        @SuppressWarnings("unchecked")
        ConsumerRecord<Object, Object> typed = (ConsumerRecord<Object, Object>) given;
        return withContent(Delivery.of(ids.requireIdOf(typed), message), own, context);
    }

    private <M> Delivery<M> withContent(Delivery<M> delivery, @Nullable Object[] arguments, EvaluationContext context) {
        byte[] content = fingerprint.digest(arguments, context);
        // Hibernate's tenants share message IDs, so one tenant's message must not look like a copy of another's.
        String tenant = tenants.ofHibernate();
        return delivery.content(tenant == null ? content : Scheme1Digest.of(List.of(tenant, content)))
                .scheme(MethodFingerprint.SCHEME, older -> fingerprint.scheme1Digest(arguments, context));
    }

    private @Nullable String keyIn(EvaluationContext context) {
        return KeyExpression.evaluate(Objects.requireNonNull(key), context);
    }

    private int indexOf(Predicate<ResolvableType> wanted) {
        return declaration
                .parameterIndexes()
                .filter(index -> wanted.test(declaration.parameterType(index)))
                .findFirst()
                .orElse(NONE);
    }
}
