package dev.semel.spring.internal.method;

import static java.util.Objects.requireNonNull;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Status;
import dev.semel.spring.Idempotent;
import dev.semel.spring.internal.Libraries;
import dev.semel.spring.internal.context.CallScope;
import dev.semel.spring.internal.context.MethodSteps;
import dev.semel.spring.internal.declaration.DeclarationException;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.durable.ArgumentsCodec;
import dev.semel.spring.internal.durable.DurableMethods;
import dev.semel.spring.internal.durable.RequestRetries;
import dev.semel.spring.internal.kafka.KafkaListeners;
import dev.semel.spring.internal.result.ResultType;
import dev.semel.spring.internal.tx.MethodTransaction;
import dev.semel.spring.internal.tx.TransactionAdviceAdapter;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.scheduling.annotation.Async;

/** Builds the interceptor that runs one annotated method. It has a build method for each {@link MethodMode}. */
public final class InterceptorFactory {
    private final MethodDeclaration declaration;
    private final ConfigurableListableBeanFactory beans;
    private final SemelBeans starter;
    private final ResultType result;
    private final OperationSettings settings;
    private final @Nullable TransactionAdviceAdapter transactions;
    private final @Nullable MethodTransaction transaction;

    private InterceptorFactory(
            MethodDeclaration declaration,
            ConfigurableListableBeanFactory beans,
            @Nullable TransactionAdviceAdapter transactions) {
        this.declaration = declaration;
        this.beans = beans;
        this.transactions = transactions;
        starter = beans.getBean(SemelBeans.class);
        result = ResultType.of(declaration);
        settings = new OperationSettings(declaration, starter, beans);
        transaction = transactions == null ? null : transactions.find(declaration.method(), declaration.type());
    }

    /** Defines the method's operation and returns its interceptor, or throws {@link DeclarationException}. */
    public static MethodInterceptor create(
            MethodDeclaration declaration,
            ConfigurableListableBeanFactory beans,
            @Nullable TransactionAdviceAdapter transactions) {
        try {
            InterceptorFactory method = new InterceptorFactory(declaration, beans, transactions);
            MethodMode mode = MethodMode.of(method);
            mode.checkAttributes(declaration);
            return mode.build().apply(method);
        } catch (DeclarationException e) {
            throw e;
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw declaration.refusal("cannot work as declared. " + e.getMessage());
        }
    }

    Idempotent annotation() {
        return declaration.annotation();
    }

    boolean isListener() {
        return KafkaListeners.isListener(declaration.method(), declaration.type());
    }

    /** Returns whether the method has a transaction, and the store is a SQL store that could join it. */
    boolean isTransactional() {
        return transaction != null && starter.dataSource() != null;
    }

    MethodInterceptor transactionalListener() {
        ListenerRecords records = new ListenerRecords(declaration, starter.tenants(), beans);
        starter.tenantTables().prepare();
        return ListenerMethod.transactional(
                records, settings.inbox(), requireNonNull(transaction).forListener(storeDatabase()));
    }

    @SuppressWarnings("unchecked") // A listener returns nothing, and so does its resolver.
    MethodInterceptor leasedListener() {
        return ListenerMethod.leased(
                new ListenerRecords(declaration, starter.tenants(), beans),
                settings.inbox(),
                operation -> withDoubtPolicy((Operation.Builder<Object>) (Object) operation),
                inOwnTransaction());
    }

    MethodInterceptor transactional() {
        CallFactory calls = new CallFactory(declaration, starter, beans);
        if (result.future()) {
            throw declaration.refusal("is @Transactional and returns a future, whose work could end after the commit."
                    + " Return the value, and make the asynchronous call from another bean");
        }
        DataSource managed = requireNonNull(transaction).checkWritesTo(storeDatabase());
        starter.tenantTables().prepare();
        var operation = settings.applyCommon(starter.semel().transactional(name(), codec()))
                .optimistic(annotation().optimistic())
                .build();
        if (starter.databases().isOnePerTenant()) {
            register(calls, this::refuseInTenantDatabase, this::refuseInTenantDatabase);
        } else {
            register(calls, operation::status, operation::cancel);
        }
        CallRunner runner = CallRunner.transactional(
                operation, transaction, managed, List.of(annotation().rejections()));
        return new IdempotentMethod(
                name(), "transactional", calls, runner, MethodInvocation::proceed, starter.observations());
    }

    MethodInterceptor stepped() {
        CallFactory calls = new CallFactory(declaration, starter, beans);
        if (result.future() || transaction != null) {
            throw declaration.refusal("has steps, which are recorded one by one on its thread. So it cannot return a"
                    + " future or be @Transactional");
        }
        var operation = settings.applyLeased(starter.semel().stepped(name(), codec()))
                .steps(settings.steps())
                .build();
        register(calls, operation::status, operation::cancel);
        return underLease(calls, CallRunner.stepped(operation, starter.stepTransactions()));
    }

    MethodInterceptor durable() {
        checkCanBeDurable();
        DurableMethods methods = starter.durableMethods();
        ArgumentsCodec arguments = new ArgumentsCodec(declaration, starter.codecs(), methods.maxInputBytes());
        CallFactory calls = new CallFactory(declaration, starter, beans);
        var operation = methods.define(
                declaration,
                settings.applyLeased(starter.semel().durable(name(), arguments, codec()))
                        .steps(settings.steps()),
                (input, steps) -> Outcomes.runIn(
                        CallScope.of(new MethodSteps(steps, starter.stepTransactions())),
                        () -> methods.invoke(declaration, input)));
        starter.definedMethods()
                .add(name(), new DefinedMethods.Actions(calls, operation::status, operation::cancel, operation));
        CallRunner runner = new DurableRunner(
                declaration,
                operation,
                arguments,
                couldBeRolledBack(),
                Libraries.SERVLETS ? new RequestRetries(starter.semel(), starter.retention()) : null,
                starter);
        return new IdempotentMethod(name(), "leased", calls, runner, MethodInvocation::proceed, starter.observations());
    }

    private void checkCanBeDurable() {
        if (annotation().steps().length == 0) {
            throw declaration.refusal("is durable, but has no steps. Each attempt runs it from the top, so put every"
                    + " effect in a step, and list those in steps");
        }
        if (transaction != null) {
            throw declaration.refusal("is durable and @Transactional, but each of its database steps has a transaction"
                    + " of its own. Take @Transactional off the method and its class");
        }
        if (result.future() || declaration.has(Async.class)) {
            throw declaration.refusal("is durable, so it cannot return a future or be @Async. Make it void, and a call"
                    + " returns as soon as it is stored");
        }
        starter.tenants().checkDurableWorkCanRun();
    }

    MethodInterceptor leased() {
        CallFactory calls = new CallFactory(declaration, starter, beans);
        Operation<Object> operation =
                withDoubtPolicy(starter.semel().operation(name(), codec())).build();
        register(calls, operation::status, operation::cancel);
        return underLease(calls, result.future() ? CallRunner.future(operation) : CallRunner.leased(operation));
    }

    private void register(
            CallFactory calls, Function<Call, Status<Object>> status, Function<Call, Status<Object>> cancel) {
        starter.definedMethods().add(name(), new DefinedMethods.Actions(calls, status, cancel, null));
    }

    private Status<Object> refuseInTenantDatabase(Call call) {
        throw new IllegalStateException(declaration + " keeps its records in each tenant's own database, where Semel"
                + " cannot look up or cancel a key. Repeat the call to learn its outcome");
    }

    private MethodInterceptor underLease(CallFactory calls, CallRunner runner) {
        BooleanSupplier couldBeRolledBack = couldBeRolledBack();
        CallRunner checked = (call, method, observation) -> {
            if (couldBeRolledBack.getAsBoolean()) {
                throw new IllegalStateException(declaration + " was not run, because it is leased and a transaction is"
                        + " open: after a rollback, its record would still say that it succeeded. Call it outside the"
                        + " transaction, or make it @Transactional on a SQL store. If it writes nothing in the"
                        + " transaction, set allowInTransaction");
            }
            return runner.run(call, method, observation);
        };
        return new IdempotentMethod(name(), "leased", calls, checked, inOwnTransaction(), starter.observations());
    }

    /** Tells at each call whether the caller's transaction could roll the call back after its record is completed. */
    private BooleanSupplier couldBeRolledBack() {
        if (transactions == null
                || annotation().allowInTransaction()
                || (transaction != null && transaction.isIndependent())) {
            return () -> false;
        }
        if (transaction != null && transaction.isMandatory()) {
            throw declaration.refusal("needs its caller's transaction, which only a SQL store can join. Use such a"
                    + " store, or another propagation");
        }
        return transaction == null ? transactions::isOpen : transactions::isJoinable;
    }

    /** A leased method's own transaction runs inside the lease, so its record is completed only after the commit. */
    private MethodInterceptor inOwnTransaction() {
        return transaction == null ? MethodInvocation::proceed : transaction.advice();
    }

    private Operation.Builder<Object> withDoubtPolicy(Operation.Builder<Object> operation) {
        return settings.applyLeased(operation).whenInDoubt(settings.doubtPolicy(result.value()));
    }

    private String name() {
        return annotation().name();
    }

    private Codec<Object> codec() {
        return result.codec(declaration, starter.codecs());
    }

    private DataSource storeDatabase() {
        return requireNonNull(starter.dataSource());
    }
}
