package dev.semel.spring.internal.method;

import dev.semel.Codec;
import dev.semel.Doubt;
import dev.semel.Inbox;
import dev.semel.LeasedOperationBuilder;
import dev.semel.Operation;
import dev.semel.OperationBuilder;
import dev.semel.Resolver;
import dev.semel.Step;
import dev.semel.SteppedOperation;
import dev.semel.spring.Idempotent;
import dev.semel.spring.internal.declaration.DeclarationException;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.kafka.KafkaListeners;
import dev.semel.spring.internal.result.RejectionCodecs;
import dev.semel.spring.internal.result.ResultType;
import dev.semel.spring.internal.tenant.TenantDatabases;
import dev.semel.spring.internal.tenant.TenantSource;
import dev.semel.spring.internal.tenant.TenantTables;
import dev.semel.spring.internal.tx.MethodTransaction;
import dev.semel.spring.internal.tx.TransactionAdviceAdapter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.util.ClassUtils;

/** Defines the operation behind one annotated method, and refuses attributes that would have no effect. */
public final class InterceptorFactory {
    private static final Duration DEFAULT_SETTLE = Duration.ofSeconds(30);

    private final MethodDeclaration declaration;
    private final Idempotent annotation;
    private final ConfigurableListableBeanFactory beans;
    private final MethodDependencies engine;
    private final @Nullable TransactionAdviceAdapter transactions;

    public InterceptorFactory(
            MethodDeclaration declaration,
            ConfigurableListableBeanFactory beans,
            @Nullable TransactionAdviceAdapter transactions) {
        this.declaration = declaration;
        this.annotation = declaration.annotation();
        this.beans = beans;
        this.engine = beans.getBean(MethodDependencies.class);
        this.transactions = transactions;
    }

    public MethodInterceptor define() {
        ResultType result = ResultType.of(declaration);
        try {
            if (KafkaListeners.isListener(declaration.method(), declaration.type())) {
                return listener(result);
            }
            CallFactory calls = new CallFactory(declaration, beans);
            return new IdempotentMethod(annotation.name(), calls, guarantee(result), engine.observations())::invoke;
        } catch (DeclarationException e) {
            throw e;
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw declaration.refusal("cannot work as declared. " + e.getMessage());
        }
    }

    @SuppressWarnings("unchecked") // A listener returns nothing, and so does its resolver.
    private MethodInterceptor listener(ResultType result) {
        refuseAny(
                "is a Kafka listener, so it has no use for %s",
                "keyOptional", "caller", "waitFor", "reference", "steps", "allowInTransaction");
        ListenerRecords records = new ListenerRecords(declaration, beans);
        Inbox.Builder inbox = Inbox.builder(engine.semel(), annotation.name());
        duration(annotation.retention()).ifPresent(inbox::retention);
        MethodTransaction transaction = transaction();
        DataSource dataSource = engine.dataSource();
        if (transaction != null && dataSource != null) {
            refuseAny(
                    "is a transactional listener, so it has no use for %s",
                    "rejections", "harmless", "harmlessWhen", "lease", "resolver", "settle", "rerunWithin");
            beans.getBean(TenantTables.class).prepare();
            return ListenerMethod.transactional(records, inbox, transaction.forListener(dataSource));
        }
        return ListenerMethod.leased(
                records,
                inbox,
                operation ->
                        leasing((Operation.Builder<Object>) (Object) operation).whenInDoubt(doubt(result)),
                transaction == null ? MethodInvocation::proceed : transaction.advice());
    }

    private @Nullable MethodTransaction transaction() {
        return transactions == null ? null : transactions.find(declaration.method(), declaration.type());
    }

    private Guarantee guarantee(ResultType result) {
        MethodTransaction transaction = transaction();
        DataSource dataSource = engine.dataSource();
        return transaction != null && dataSource != null
                ? transactional(result, transaction, dataSource)
                : leased(result, transaction);
    }

    private Guarantee transactional(ResultType result, MethodTransaction transaction, DataSource dataSource) {
        refuseAny(
                "is transactional, so it is never in doubt and has no use for %s. If it has an effect outside the"
                        + " database, take @Transactional off it",
                "harmless",
                "harmlessWhen",
                "lease",
                "reference",
                "resolver",
                "settle",
                "rerunWithin",
                "steps",
                "allowInTransaction");
        if (result.future()) {
            throw declaration.refusal("is @Transactional and returns a future, whose work could end after the commit."
                    + " Return the value, and make the asynchronous call from another bean");
        }
        DataSource managed = transaction.checkWritesTo(dataSource);
        beans.getBean(TenantTables.class).prepare();
        return new TransactionalGuarantee(
                common(engine.semel().transactional(annotation.name(), codec(result)))
                        .build(),
                managed,
                List.of(annotation.rejections()));
    }

    private Guarantee leased(ResultType result, @Nullable MethodTransaction transaction) {
        return new LeasedGuarantee(
                declaration,
                inOpenTransaction(transaction),
                transaction == null ? MethodInvocation::proceed : transaction.advice(),
                annotation.steps().length == 0 ? withoutSteps(result) : withSteps(result, transaction));
    }

    private BooleanSupplier inOpenTransaction(@Nullable MethodTransaction own) {
        if (transactions == null || annotation.allowInTransaction() || (own != null && own.isIndependent())) {
            return () -> false;
        }
        if (own != null && own.isMandatory()) {
            throw declaration.refusal("needs its caller's transaction, which only a SQL store can join. Use such a"
                    + " store, or another propagation");
        }
        return own == null ? transactions::isOpen : transactions::isJoinable;
    }

    private Codec<Object> codec(ResultType result) {
        return result.codec(declaration, engine.codecs());
    }

    private LeasedGuarantee.Form withoutSteps(ResultType result) {
        Operation<Object> operation = leasing(engine.semel().operation(annotation.name(), codec(result)))
                .whenInDoubt(doubt(result))
                .build();
        return result.future() ? LeasedGuarantee.future(operation) : LeasedGuarantee.plain(operation);
    }

    private LeasedGuarantee.Form withSteps(ResultType result, @Nullable MethodTransaction transaction) {
        refuseAny(
                "has steps, which have their own doubt policies, so it has no use for %s",
                "resolver", "settle", "rerunWithin");
        if (result.future() || annotation.keyOptional() || transaction != null) {
            throw declaration.refusal("has steps, which are recorded one by one on its thread and under its key. So it"
                    + " cannot return a future, have an optional key or be @Transactional");
        }
        SteppedOperation.Builder<Object> operation = leasing(engine.semel().stepped(annotation.name(), codec(result)));
        for (String name : annotation.steps()) {
            operation.steps(step(name));
        }
        return LeasedGuarantee.stepped(
                operation.build(), beans.getBean(TenantDatabases.class).leadingToStore());
    }

    private Step<?> step(String name) {
        Step<?> step = bean(name, Step.class);
        if (step instanceof Step.Outside<?> outside && outside.hasResolver()) {
            beans.getBean(TenantSource.class).checkResolversCanWork();
        }
        if (step instanceof Step.Database<?>
                && beans.getBean(TenantDatabases.class).mayWriteElsewhere()) {
            throw declaration.refusal("has the database step " + name + ", which commits in the store's database, and"
                    + " each tenant has a database of its own. Make it an outside step that calls a @Transactional"
                    + " @Idempotent method");
        }
        return step;
    }

    @SuppressWarnings("unchecked")
    private Doubt<Object> doubt(ResultType result) {
        if (annotation.resolver().isEmpty()) {
            refuseAny("has no resolver, so it has no use for %s", "settle");
            return duration(annotation.rerunWithin()).map(Doubt::rerunWithin).orElseGet(Doubt::hold);
        }
        refuseAny("has a resolver, so it has no use for %s", "rerunWithin");
        Resolver<Object> resolver = bean(annotation.resolver(), Resolver.class);
        checkAnswers(result.value());
        beans.getBean(TenantSource.class).checkResolversCanWork();
        return Doubt.ask(resolver, duration(annotation.settle()).orElse(DEFAULT_SETTLE));
    }

    /** A resolver's result goes through the method's codec, so one of another type would be stored as garbage. */
    private void checkAnswers(ResolvableType result) {
        String name = annotation.resolver();
        ResolvableType answer = (beans.containsBeanDefinition(name)
                        ? beans.getMergedBeanDefinition(name).getResolvableType()
                        : ResolvableType.forInstance(beans.getBean(name)))
                .as(Resolver.class)
                .getGeneric(0);
        Class<?> expected = result.toClass() == void.class ? Void.class : result.toClass();
        boolean fits = (expected.isPrimitive() || expected == Void.class)
                ? ClassUtils.isAssignable(expected, answer.toClass())
                : result.isAssignableFrom(answer);
        if (answer.toClass() != Object.class && !fits) {
            throw declaration.refusal("gives " + result + ", but its resolver " + name + " answers with " + answer);
        }
    }

    @SuppressWarnings("unchecked")
    private <B extends LeasedOperationBuilder<Object, B>> B leasing(B operation) {
        duration(annotation.lease()).ifPresent(operation::lease);
        Harmless.declare(declaration, operation);
        if (!annotation.harmlessWhen().isEmpty()) {
            operation.harmlessWhen(bean(annotation.harmlessWhen(), Predicate.class));
        }
        return common(operation);
    }

    private <B extends OperationBuilder<Object, B>> B common(B operation) {
        operation.retention(duration(annotation.retention()).orElse(engine.retention()));
        duration(annotation.waitFor()).ifPresent(operation::waitFor);
        for (Class<? extends Throwable> type : annotation.rejections()) {
            RejectionCodecs.declare(declaration, type, operation, beans);
        }
        return operation;
    }

    private <T> T bean(String name, Class<T> type) {
        if (!beans.containsBean(name) || !type.isInstance(beans.getBean(name))) {
            throw declaration.refusal(
                    "needs a " + type.getSimpleName() + " bean named " + name + ", and there is none");
        }
        return beans.getBean(name, type);
    }

    /** A bare number is refused: read as milliseconds, a retention of "24" would protect nothing. */
    private Optional<Duration> duration(String attribute) {
        if (attribute.isEmpty()) {
            return Optional.empty();
        }
        String text = Objects.requireNonNullElse(beans.resolveEmbeddedValue(attribute), "")
                .strip();
        if (text.matches("[+-]?\\d*")) {
            throw declaration.refusal("has the duration \"" + text + "\", which needs a unit, as in 30s or 24h");
        }
        return Optional.of(DurationStyle.detectAndParse(text));
    }

    private void refuseAny(String reason, String... attributes) {
        MergedAnnotation<Idempotent> given = MergedAnnotation.from(annotation);
        for (String attribute : attributes) {
            if (given.hasNonDefaultValue(attribute)) {
                throw declaration.refusal(reason.replace("%s", attribute));
            }
        }
    }
}
