package dev.semel.spring.internal.method;

import dev.semel.spring.Idempotent;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.core.annotation.MergedAnnotation;

/**
 * One way to run an annotated method. A new mode is a row in {@link #ALL}, and its build method.
 *
 * @param fits whether a method is in this mode
 * @param attributes what it may set beside {@link #ALWAYS_ALLOWED}. Any other attribute stops start-up.
 * @param reason why it may set no others, as the end of an error message
 * @param build makes the interceptor that runs the method
 */
record MethodMode(
        Predicate<InterceptorFactory> fits,
        List<String> attributes,
        String reason,
        Function<InterceptorFactory, MethodInterceptor> build) {

    static final List<String> ALWAYS_ALLOWED = List.of("name", "key", "fingerprint", "retention");

    /** The first row that fits a method is its mode. */
    static final List<MethodMode> ALL = List.of(
            new MethodMode(
                    method -> method.isListener() && method.isTransactional(),
                    List.of(),
                    "it is a transactional Kafka listener",
                    InterceptorFactory::transactionalListener),
            new MethodMode(
                    InterceptorFactory::isListener,
                    names("rejections harmless harmlessWhen lease resolver settle rerunWithin"),
                    "it is a Kafka listener",
                    InterceptorFactory::leasedListener),
            new MethodMode(
                    method -> method.annotation().durable(),
                    names("durable caller waitFor rejections harmless harmlessWhen lease reference steps"),
                    "it is durable: its work is stored under its key, never outlives a rollback, and has the doubt"
                            + " policies of its steps",
                    InterceptorFactory::durable),
            new MethodMode(
                    InterceptorFactory::isTransactional,
                    names("keyOptional caller waitFor rejections optimistic"),
                    "it is transactional, and so never in doubt. If it has an effect outside the database, remove"
                            + " @Transactional",
                    InterceptorFactory::transactional),
            new MethodMode(
                    method -> method.annotation().steps().length > 0,
                    names("caller waitFor rejections harmless harmlessWhen lease reference allowInTransaction steps"),
                    "it has steps, which are recorded under its key and have their own doubt policies",
                    InterceptorFactory::stepped),
            new MethodMode(
                    method -> true,
                    names("keyOptional caller waitFor rejections harmless harmlessWhen lease reference"
                            + " allowInTransaction resolver settle rerunWithin"),
                    "it is leased",
                    InterceptorFactory::leased));

    static MethodMode of(InterceptorFactory method) {
        return ALL.stream().filter(mode -> mode.fits.test(method)).findFirst().orElseThrow();
    }

    boolean allows(String attribute) {
        return ALWAYS_ALLOWED.contains(attribute) || attributes.contains(attribute);
    }

    /** Refuses an attribute that would have no effect in this mode. */
    void checkAttributes(MethodDeclaration declaration) {
        MergedAnnotation<Idempotent> given = MergedAnnotation.from(declaration.annotation());
        for (String attribute : given.filterDefaultValues().asMap().keySet()) {
            if (!allows(attribute)) {
                throw declaration.refusal("cannot use " + attribute + ", because " + reason);
            }
        }
    }

    private static List<String> names(String spaced) {
        return List.of(spaced.split(" "));
    }
}
