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
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.standard.SpelExpression;

/** Digests what the key of a call or a message is bound to, in the current scheme and in scheme 1. */
public record MethodFingerprint(
        MethodDeclaration declaration, Reader<List<Argument>> current, Reader<@Nullable Object> scheme1) {
    public static final int SCHEME = 2;

    private static final String REMEDY = ". If it is not part of the request, mark it @NotCompared. Otherwise pass its"
            + " data, or name what matters in a fingerprint expression";

    /** Reads something from the arguments of one call. */
    interface Reader<T extends @Nullable Object> {
        T read(@Nullable Object[] arguments, EvaluationContext context);
    }

    /** Returns the fingerprint of a method that is not a listener. Refuses types that cannot be compared. */
    public static MethodFingerprint ofMethod(MethodDeclaration declaration, MethodExpressions expressions) {
        return ofExpression(declaration, expressions)
                .orElseGet(() -> ofParameters(declaration, false, Scheme1Parameters.ofMethod(declaration)));
    }

    /**
     * Returns the fingerprint of a listener. For a batch, call it with each record in place of the list.
     *
     * @param record the index of the parameter that takes a {@code ConsumerRecord} or a batch, or less than 0
     */
    public static MethodFingerprint ofListener(
            MethodDeclaration declaration, MethodExpressions expressions, int record) {
        return ofExpression(declaration, expressions)
                .orElseGet(() -> record < 0
                        ? ofParameters(declaration, true, Scheme1Parameters.ofListener(declaration))
                        : ofRecord(declaration, record));
    }

    private static MethodFingerprint ofParameters(MethodDeclaration declaration, boolean listener, int[] scheme1) {
        ComparedParameters parameters = new ComparedParameters(declaration, listener);
        return new MethodFingerprint(
                declaration,
                (arguments, context) -> parameters.in(arguments),
                (arguments, context) ->
                        IntStream.of(scheme1).mapToObj(i -> arguments[i]).toList());
    }

    /** Each element of an inline list is a part of its own, with its declared type if the expression shows that. */
    private static Optional<MethodFingerprint> ofExpression(
            MethodDeclaration declaration, MethodExpressions expressions) {
        SpelExpression expression =
                expressions.parse("fingerprint", declaration.annotation().fingerprint());
        if (expression == null) {
            return Optional.empty();
        }
        SpelNode root = expression.getAST();
        boolean isList = root instanceof InlineList;
        List<String> names = new ArrayList<>();
        List<DeclaredType> types = new ArrayList<>();
        for (int i = 0; i < (isList ? root.getChildCount() : 1); i++) {
            SpelNode part = isList ? root.getChild(i) : root;
            ResolvableType type = expressions.declaredTypeOf(part);
            DeclaredType declared = comparable(declaration, part.toStringAST(), type);
            names.add(part.toStringAST());
            // With ?. a primitive may be null as well as zero.
            types.add(type.toClass().isPrimitive() ? DeclaredType.ANY : declared);
        }
        Reader<List<Argument>> parts = (arguments, context) -> {
            Object value = expression.getValue(context);
            List<?> values = isList ? (List<?>) Objects.requireNonNull(value) : Collections.singletonList(value);
            return IntStream.range(0, values.size())
                    .mapToObj(i -> new Argument(names.get(i), types.get(i), values.get(i)))
                    .toList();
        };
        return Optional.of(
                new MethodFingerprint(declaration, parts, (arguments, context) -> expression.getValue(context)));
    }

    /** A batch listener and a single-record listener get the same digests, so one may be changed into the other. */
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

    /** Returns the declared type of a part of the request. Refuses a type whose values cannot be compared. */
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

    /** Returns the digest in the current scheme. Throws {@link IllegalArgumentException} if there can be none. */
    public byte[] digest(@Nullable Object[] arguments, EvaluationContext context) {
        try {
            return CanonicalForm.digest(current.read(arguments, context));
        } catch (IncomparableException e) {
            throw new IllegalArgumentException(declaration + " was not run: " + e.getMessage() + REMEDY, e);
        }
    }

    /** Returns the digest in scheme 1. */
    public byte[] scheme1Digest(@Nullable Object[] arguments, EvaluationContext context) {
        try {
            return Scheme1Digest.of(scheme1.read(arguments, context));
        } catch (IllegalArgumentException refused) {
            // Arguments that scheme 1 refuses were never stored. An empty array equals no digest.
            return new byte[0];
        }
    }
}
