package dev.semel.spring.internal.fingerprint;

import dev.semel.spring.internal.declaration.DeclarationException;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.declaration.MethodExpressions;
import dev.semel.spring.internal.value.CanonicalForm;
import dev.semel.spring.internal.value.CanonicalForm.Argument;
import dev.semel.spring.internal.value.ComparableTypes;
import dev.semel.spring.internal.value.DeclaredType;
import dev.semel.spring.internal.value.IncomparableException;
import dev.semel.spring.internal.value.MessagingValues;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.spel.standard.SpelExpression;

/** Derives what the key of a call or a message is bound to: in today's scheme, and in the one that 0.1.0 stored. */
public final class MethodFingerprint {
    public static final int SCHEME = 2;

    private static final String REMEDY =
            ". If it is no part of the request, mark it @NotCompared. Otherwise pass its data, or name what matters in"
                    + " a fingerprint expression";

    /** No digest is this short, so it equals none. */
    private static final byte[] NEVER_STORED = {};

    private interface Reading<T extends @Nullable Object>
            extends BiFunction<@Nullable Object[], EvaluationContext, T> {}

    private final MethodDeclaration declaration;
    private final Reading<List<Argument>> current;
    private final Reading<@Nullable Object> first;

    private MethodFingerprint(
            MethodDeclaration declaration, Reading<List<Argument>> current, Reading<@Nullable Object> first) {
        this.declaration = declaration;
        this.current = current;
        this.first = first;
    }

    /** For an ordinary method. Refuses what its types show cannot be compared. */
    public static MethodFingerprint ofMethod(MethodDeclaration declaration, MethodExpressions expressions) {
        return declaration.annotation().fingerprint().isEmpty()
                ? ofParameters(
                        declaration, new ComparedParameters(declaration, false), Scheme1Parameters.of(declaration))
                : ofExpression(declaration, expressions);
    }

    /**
     * For a listener. It is given the one record in place of a batch.
     *
     * @param record the index of the parameter that takes a {@code ConsumerRecord} or a batch, or less than 0
     */
    public static MethodFingerprint ofListener(
            MethodDeclaration declaration, MethodExpressions expressions, int record) {
        if (!declaration.annotation().fingerprint().isEmpty()) {
            return ofExpression(declaration, expressions);
        }
        return record < 0
                ? ofParameters(
                        declaration,
                        new ComparedParameters(declaration, true),
                        Scheme1Parameters.ofListener(declaration))
                : ofRecord(declaration, record);
    }

    private static MethodFingerprint ofParameters(
            MethodDeclaration declaration, ComparedParameters parameters, List<Integer> first) {
        return new MethodFingerprint(
                declaration,
                (arguments, context) -> parameters.in(arguments),
                (arguments, context) ->
                        first.stream().map(index -> arguments[index]).toList());
    }

    private static MethodFingerprint ofExpression(MethodDeclaration declaration, MethodExpressions expressions) {
        SpelExpression parsed =
                expressions.parse("fingerprint", declaration.annotation().fingerprint());
        FingerprintExpression parts = new FingerprintExpression(declaration, expressions, parsed);
        return new MethodFingerprint(
                declaration, (arguments, context) -> parts.in(context), (arguments, context) -> parts.valueIn(context));
    }

    /** A listener of batches and one of single records derive the same, so one may become the other. */
    private static MethodFingerprint ofRecord(MethodDeclaration declaration, int index) {
        ResolvableType parameter = declaration.parameterType(index);
        ResolvableType record = parameter.toClass() == List.class ? parameter.getGeneric(0) : parameter;
        DeclaredType key = comparable(declaration, "key", record.getGeneric(0));
        DeclaredType value = comparable(declaration, "value", record.getGeneric(1));
        return new MethodFingerprint(
                declaration,
                (arguments, context) -> {
                    List<?> parts = MessagingValues.keyAndValueOf(arguments[index]);
                    return List.of(new Argument("key", key, parts.get(0)), new Argument("value", value, parts.get(1)));
                },
                (arguments, context) -> MessagingValues.keyAndValueOf(arguments[index]));
    }

    /** The declared type of a part of the request. Refuses one whose values could not be compared. */
    static DeclaredType comparable(MethodDeclaration declaration, String name, ResolvableType type) {
        try {
            ComparableTypes.check(name, type);
        } catch (IncomparableException e) {
            throw refusal(declaration, String.valueOf(e.getMessage()));
        }
        return DeclaredType.of(type);
    }

    static DeclarationException refusal(MethodDeclaration declaration, String problem) {
        return declaration.refusal("could not tell a retry from another request: " + problem + REMEDY);
    }

    /** @throws IllegalArgumentException if the arguments cannot be compared */
    public byte[] digest(@Nullable Object[] arguments, EvaluationContext context) {
        try {
            return CanonicalForm.digest(current.apply(arguments, context));
        } catch (IncomparableException e) {
            throw new IllegalArgumentException(declaration + " was not run: " + e.getMessage() + REMEDY, e);
        }
    }

    /** The digest in scheme 1. Arguments that it refused were never stored, so they are another request. */
    public byte[] firstDigest(@Nullable Object[] arguments, EvaluationContext context) {
        try {
            return Scheme1Digest.of(first.apply(arguments, context));
        } catch (IllegalArgumentException refused) {
            return NEVER_STORED.clone();
        }
    }
}
