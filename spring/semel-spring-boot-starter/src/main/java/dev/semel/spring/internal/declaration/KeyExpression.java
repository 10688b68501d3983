package dev.semel.spring.internal.declaration;

import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelEvaluationException;
import org.springframework.expression.spel.SpelMessage;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.ConstructorReference;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.Literal;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.util.StringUtils;

/**
 * Evaluates a key, caller or reference expression, and detects missing parts. SpEL alone turns {@code 'order:' + null}
 * into "order:null", a key that every call without an ID would share.
 */
public final class KeyExpression {
    private static final Set<SpelMessage> NULL_ACCESS_ERRORS = EnumSet.of(
            SpelMessage.PROPERTY_OR_FIELD_NOT_READABLE_ON_NULL,
            SpelMessage.METHOD_CALL_ON_NULL_OBJECT_NOT_ALLOWED,
            SpelMessage.CANNOT_INDEX_INTO_NULL_VALUE);
    private static final Expression SUM = new SpelExpressionParser().parseExpression("[0] + [1]");

    private static final ClassValue<Boolean> HAS_OWN_TEXT = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return ClassUtils.getMethod(type, "toString").getDeclaringClass() != Object.class
                    && !Collection.class.isAssignableFrom(type)
                    && !Map.class.isAssignableFrom(type);
        }
    };

    private final ExpressionState state;
    private final List<Object> arguments = new ArrayList<>();

    private KeyExpression(EvaluationContext context) {
        state = new ExpressionState(context);
    }

    /** Returns the text, or null if the expression or a part of it is null, blank or empty. */
    public static @Nullable String evaluate(SpelExpression expression, EvaluationContext context) {
        Object value = new KeyExpression(context).valueOf(expression.getAST());
        return value == null || value.toString().isBlank() ? null : value.toString();
    }

    private @Nullable Object valueOf(SpelNode node) {
        if (node instanceof OpPlus && node.getChildCount() == 2) {
            return join(valueOf(node.getChild(0)), valueOf(node.getChild(1)));
        }
        if (node instanceof Ternary || node instanceof Elvis) {
            return valueOf(branchOf(node));
        }
        return node instanceof Literal ? node.getValue(state) : partOf(node);
    }

    private SpelNode branchOf(SpelNode choice) {
        SpelNode first = choice.getChild(0);
        if (choice instanceof Ternary) {
            return choice.getChild(Boolean.TRUE.equals(first.getValue(state)) ? 1 : 2);
        }
        return isMissing(first) ? choice.getChild(1) : first;
    }

    private static @Nullable Object join(@Nullable Object left, @Nullable Object right) {
        if (left == null || right == null) {
            return null;
        }
        return left instanceof Number && right instanceof Number
                ? SUM.getValue(List.of(left, right))
                : String.valueOf(left) + right;
    }

    private @Nullable Object partOf(SpelNode node) {
        Object value = lacksInput(node) ? null : ObjectUtils.unwrapOptional(read(node));
        if (value == null || isBlank(value)) {
            return null;
        }
        // A method such as String.format may have copied an argument's text.
        String text = value.toString();
        if (!hasStableText(value)
                || arguments.stream().anyMatch(it -> !hasStableText(it) && text.contains(it.toString()))) {
            throw new IllegalStateException(node.toStringAST() + " holds an object whose text may differ from one call"
                    + " or release to the next. Use one of its properties");
        }
        return value;
    }

    /** A record's default text does not count as stable: it has the class's name in it, and hides a null component. */
    private static boolean hasStableText(Object value) {
        if (value instanceof List<?> list) {
            return list.stream().allMatch(element -> element != null && hasStableText(element));
        }
        Class<?> type = value.getClass();
        return HAS_OWN_TEXT.get(type)
                && !(value instanceof Record && value.toString().startsWith(type.getSimpleName() + "["));
    }

    /** Looks inside {@code String.format('order:%s', #id)} and {@code ('order:' + #id).trim()}, which hide a null. */
    private boolean lacksInput(SpelNode node) {
        if (node instanceof OpPlus) {
            return valueOf(node) == null;
        }
        if (node instanceof Ternary || node instanceof Elvis) {
            return isMissing(branchOf(node));
        }
        if (node instanceof Selection || node instanceof Projection) {
            return false;
        }
        boolean takesArguments =
                node instanceof MethodReference || node instanceof ConstructorReference || node instanceof InlineList;
        for (int i = node instanceof ConstructorReference ? 1 : 0; i < node.getChildCount(); i++) {
            SpelNode child = node.getChild(i);
            if (takesArguments ? isMissing(child) : lacksInput(child)) {
                return true;
            }
        }
        return false;
    }

    private boolean isMissing(SpelNode node) {
        if (node instanceof Literal) {
            return false;
        }
        Object value = lacksInput(node) ? null : read(node);
        if (value == null || isBlank(value)) {
            return true;
        }
        arguments.add(value);
        return false;
    }

    private static boolean isBlank(@Nullable Object value) {
        return ObjectUtils.isEmpty(value)
                || (value instanceof List<?> list && list.stream().anyMatch(KeyExpression::isBlank))
                || (value instanceof CharSequence text && !StringUtils.hasText(text));
    }

    private @Nullable Object read(SpelNode node) {
        try {
            return node.getValue(state);
        } catch (SpelEvaluationException e) {
            if (NULL_ACCESS_ERRORS.contains(e.getMessageCode())) {
                return null;
            }
            throw e;
        }
    }
}
