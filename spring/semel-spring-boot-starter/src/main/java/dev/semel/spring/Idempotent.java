package dev.semel.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's method take effect once for each key. A repeated call gets the first call's result, read back through
 * the application's JSON mapper, or a {@link dev.semel.RefusedException}.
 *
 * <p>With {@code @Transactional} and a SQL store the method is <em>transactional</em>: its record commits with its
 * writes, and it must have no effect outside that database. Otherwise it is <em>leased</em>: it behaves like
 * the work of an {@link dev.semel.Operation}, and gets its attempt from {@link CurrentCall}.
 *
 * <p>Semel runs inside all other advice, so authorization and validation come before any replay. As with any advice, a
 * call from the bean's own code is not intercepted. A declaration that cannot work fails at start-up.
 *
 * <p>Expressions are SpEL, with the arguments as {@code #name} or {@code #p0} and beans as {@code @name}. Write
 * durations as {@code 500ms}, {@code 30s} or {@code 7d}, or as placeholders such as {@code ${orders.retention}}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Idempotent {

    /**
     * Names the operation. The name must be unique in the application. Records are stored under it, so do not change
     * it.
     */
    String name();

    /**
     * Gives an expression for the idempotency key. If the key, or any part that is joined into it, is null or blank,
     * the call is refused with {@link UnusableKeyException}. Only a Kafka listener may omit it: its key is then the
     * record's message ID.
     */
    String key() default "";

    /** Lets a call without a key run, with no protection and no record. By default such a call is refused. */
    boolean keyOptional() default false;

    /**
     * Gives an expression for the data that a retry must repeat, such as {@code {#order.amount, #order.currency}}. By
     * default every argument is compared, by content and type, except models, binding results, sessions and anything
     * marked {@link NotCompared}. A value that cannot be compared is refused.
     */
    String fingerprint() default "";

    /**
     * Gives an expression for who is calling. Each caller has separate keys. The default is the authenticated
     * principal's name, and calls without a principal share one set of keys. With a constant such as {@code 'all'}, all
     * calls share one set.
     */
    String caller() default "";

    /** Sets how long a completed record is kept. The default is {@code semel.retention}. */
    String retention() default "";

    /** Sets how long a duplicate waits for a running call's result. By default it does not wait, but see {@link #durable}. */
    String waitFor() default "";

    /**
     * Lists the exceptions that are final answers. They and their subclasses are stored, and thrown again to retries.
     * One that holds more than a message needs a {@link dev.semel.Codec} bean of its type. The default is none.
     */
    Class<? extends Throwable>[] rejections() default {};

    /**
     * Lists the exceptions that always mean that nothing happened, so that a retry runs the method again. They also
     * count {@linkplain dev.semel.LeasedOperationBuilder#harmless as the cause of a plain wrapper exception}. So list
     * {@code ConnectException}, and never an exception that an HTTP client also throws for a timeout. Leased methods
     * only. The default is none.
     */
    Class<? extends Throwable>[] harmless() default {};

    /**
     * Names a {@code Predicate<Throwable>} bean that decides whether an exception means that nothing happened. Use it
     * where the exception's class is not enough to tell. Leased methods only. The default is none.
     */
    String harmlessWhen() default "";

    /**
     * Sets how long after its node stops responding a call is in doubt. Leased methods only. The default is {@code
     * semel.lease}.
     */
    String lease() default "";

    /**
     * Gives an expression for a {@linkplain dev.semel.Call#reference business reference}. Leased methods only. The
     * default is none.
     */
    String reference() default "";

    /**
     * Names a {@link dev.semel.Resolver} bean for the method's result. It is asked about calls in doubt, on a retry and
     * in the background. Leased methods only. Without this or {@link #rerunWithin}, such a call stays in doubt until it
     * is resolved by hand.
     */
    String resolver() default "";

    /**
     * Sets how long a call must have been in doubt before the resolver's answer "it did not happen" is accepted. The
     * default is 30 seconds.
     */
    String settle() default "";

    /**
     * Lets a retry run a call in doubt again, for this long after the call began. Use it only if the method passes its
     * downstream key to a system that remembers keys at least that long. Leased methods only. By default it never runs
     * again.
     */
    String rerunWithin() default "";

    /**
     * Names the {@link dev.semel.Step} beans that the method runs through {@link CurrentCall}. The method must then
     * have all its effects inside steps, and each step has its own doubt policy. Leased methods only. The default is
     * none.
     */
    String[] steps() default {};

    /**
     * Stores the arguments, so that any node finishes the call, even if its caller never comes back. The method must be
     * on a singleton bean, have all its effects in {@link #steps}, and use only its arguments and its steps' results. It
     * may register undos with {@link CurrentCall}. See {@link dev.semel.DurableOperation}.
     *
     * <p>A call waits for the end, for 10 seconds unless {@link #waitFor} is set, and then throws {@link
     * dev.semel.WorkContinuesException}. It is refused inside a transaction. A {@code void} method without {@code
     * waitFor} returns once the call is stored; inside a transaction, its work starts only if that commits.
     *
     * <p>Other advice, such as method security, runs only when the method is called. Every attempt has the first call's
     * tenant, and its principal's name and authorities, but no credential and no web request. The default is false.
     */
    boolean durable() default false;

    /**
     * Allows calls while a transaction is open. The record does not roll back with that transaction, so allow this only
     * if the method writes nothing in it. Leased methods only. By default such a call is refused.
     */
    boolean allowInTransaction() default false;

    /**
     * Lets the method run before its key is looked up, which saves a round trip for a new key. A duplicate then runs the
     * method too, perhaps beside the first call, and is rolled back before it gets its usual answer. Its writes still
     * commit at most once. A call looks first all the same if it joins a caller's transaction, or uses JPA's transaction
     * manager, SQLite or H2. Transactional methods only. The default is false.
     */
    boolean optimistic() default false;
}
