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
 * writes, and it must have no effect outside that database. Otherwise it is <em>leased</em>, ends as an
 * {@link dev.semel.Operation}'s work does, and reaches its attempt through {@link CurrentCall}.
 *
 * <p>Semel runs inside all other advice, so authorization and validation come before any replay. As with any advice, a
 * call from the bean's own code is not intercepted. A declaration that cannot work fails at start-up.
 *
 * <p>Expressions are SpEL, with the arguments as {@code #name} or {@code #p0} and beans as {@code @name}. Durations
 * read {@code 500ms}, {@code 30s} or {@code 7d}, and may be placeholders such as {@code ${orders.retention}}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Idempotent {

    /** The operation's name, unique in the application. Records are kept under it, so it must not change. */
    String name();

    /**
     * An expression for the idempotency key. If it, or any part that it joins, is null or blank, the call is refused
     * with {@link UnusableKeyException}. Only a Kafka listener may leave it out: its key is the record's message ID.
     */
    String key() default "";

    /** Whether a call without a key runs, unprotected and unrecorded, instead of being refused. */
    boolean keyOptional() default false;

    /**
     * An expression for what the key is bound to, such as {@code {#order.amount, #order.currency}}. The default is
     * every argument, by content and type, apart from models, binding results, sessions and whatever is marked {@link
     * NotCompared}. A value that cannot be compared is refused.
     */
    String fingerprint() default "";

    /**
     * An expression for who is calling; each caller has keys of their own. The default is the authenticated principal's
     * name, and calls without a principal share one set of keys. A constant such as {@code 'all'} makes everyone share.
     */
    String caller() default "";

    /** How long a completed record is kept. The default is {@code semel.retention}. */
    String retention() default "";

    /** How long a duplicate waits for a running call's result. The default is not at all. */
    String waitFor() default "";

    /**
     * Exceptions that are final answers: they are stored, and retries get them again, subclasses included. One
     * that is more than a message needs a {@link dev.semel.Codec} bean of its type.
     */
    Class<? extends Throwable>[] rejections() default {};

    /**
     * Leased only: exceptions that always mean that nothing happened, so that a retry runs afresh. They also count
     * {@linkplain dev.semel.LeasedOperationBuilder#harmless inside a wrapper that only carries them}, so name {@code
     * ConnectException}, and never what an HTTP client throws for a timeout too.
     */
    Class<? extends Throwable>[] harmless() default {};

    /**
     * Leased only: the name of a {@code Predicate<Throwable>} bean that says whether what the method threw means that
     * nothing happened, for failures that their class alone does not tell apart.
     */
    String harmlessWhen() default "";

    /** Leased only: how long after its node goes silent a call falls into doubt. The default is {@code semel.lease}. */
    String lease() default "";

    /** Leased only: an expression for a {@linkplain dev.semel.Call#reference business reference}. */
    String reference() default "";

    /**
     * Leased only: the name of a {@link dev.semel.Resolver} bean for the method's result, which is asked about calls in
     * doubt on a retry and in the background. Without this or {@link #rerunWithin}, such calls are held.
     */
    String resolver() default "";

    /** How long a call must be in doubt before the resolver's "it did not happen" counts. The default is 30 seconds. */
    String settle() default "";

    /**
     * Leased only: lets a retry run a call in doubt again, for this long after it began. Only for a method that passes
     * its downstream key to a system that remembers keys at least that long.
     */
    String rerunWithin() default "";

    /**
     * Leased only: the names of the {@link dev.semel.Step} beans that the method runs through {@link CurrentCall}. It
     * must then keep all its effects inside steps, and each step has its own doubt policy.
     */
    String[] steps() default {};

    /**
     * Leased only: whether the method may be called while a transaction is open. The record does not roll back with
     * that transaction, so allow it only if the method writes nothing there.
     */
    boolean allowInTransaction() default false;
}
