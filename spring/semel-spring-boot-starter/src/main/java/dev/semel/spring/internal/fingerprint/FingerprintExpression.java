package dev.semel.spring.internal.fingerprint;

import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.declaration.MethodExpressions;
import dev.semel.spring.internal.value.CanonicalForm.Argument;
import dev.semel.spring.internal.value.DeclaredType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;

/** The parts of a {@code fingerprint} expression, each with its declared type where the expression shows that. */
final class FingerprintExpression {
    private final SpelExpression expression;
    private final boolean isList;
    private final List<String> names = new ArrayList<>();
    private final List<DeclaredType> types = new ArrayList<>();

    /** Refuses a part that cannot be compared. */
    FingerprintExpression(MethodDeclaration declaration, MethodExpressions expressions, SpelExpression expression) {
        this.expression = expression;
        SpelNode root = expression.getAST();
        isList = root instanceof InlineList;
        List<SpelNode> parts = isList
                ? IntStream.range(0, root.getChildCount())
                        .mapToObj(root::getChild)
                        .toList()
                : List.of(root);
        for (SpelNode part : parts) {
            ResolvableType type = typeOf(part, declaration, expressions);
            DeclaredType declared = MethodFingerprint.comparable(declaration, part.toStringAST(), type);
            names.add(part.toStringAST());
            // With ?. a primitive may be null as well as zero.
            types.add(type.toClass().isPrimitive() ? DeclaredType.ANY : declared);
        }
    }

    @Nullable
    Object valueIn(EvaluationContext context) {
        return expression.getValue(context);
    }

    List<Argument> in(EvaluationContext context) {
        Object value = valueIn(context);
        List<?> values = isList ? (List<?>) Objects.requireNonNull(value) : Collections.singletonList(value);
        return IntStream.range(0, values.size())
                .mapToObj(i -> new Argument(names.get(i), types.get(i), values.get(i)))
                .toList();
    }

    private static ResolvableType typeOf(SpelNode node, MethodDeclaration declaration, MethodExpressions expressions) {
        if (node instanceof VariableReference) {
            return declaration.parameterType(expressions.indexOf(node, false));
        }
        if (!(node instanceof CompoundExpression)) {
            return ResolvableType.NONE;
        }
        ResolvableType type = typeOf(node.getChild(0), declaration, expressions);
        for (int i = 1; i < node.getChildCount(); i++) {
            type = node.getChild(i) instanceof PropertyOrFieldReference property
                    ? typeOfProperty(type.toClass(), property.getName())
                    : ResolvableType.NONE;
        }
        return type;
    }

    private static ResolvableType typeOfProperty(Class<?> owner, String name) {
        Method getter = MethodExpressions.getterOf(owner, name);
        return getter == null ? ResolvableType.NONE : ResolvableType.forMethodReturnType(getter, owner);
    }
}
