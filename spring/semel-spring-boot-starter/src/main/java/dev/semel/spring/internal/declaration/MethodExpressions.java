package dev.semel.spring.internal.declaration;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ResolvableType;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** Parses and checks the expressions of one method, and binds its arguments for them. */
public final class MethodExpressions {
    private static final SpelExpressionParser PARSER = new SpelExpressionParser();

    private final MethodDeclaration declaration;
    private final BeanFactory beans;
    private final Map<String, Integer> indexByName = new LinkedHashMap<>();
    private final @Nullable String @Nullable [] names;
    private final StandardEvaluationContext shared = new StandardEvaluationContext();

    public MethodExpressions(MethodDeclaration declaration, BeanFactory beans) {
        this.declaration = declaration;
        this.beans = beans;
        names = new DefaultParameterNameDiscoverer().getParameterNames(declaration.annotated());
        for (int i = 0; i < declaration.method().getParameterCount(); i++) {
            indexByName.putIfAbsent("p" + i, i);
            indexByName.putIfAbsent("a" + i, i);
            if (names != null) {
                indexByName.put(names[i], i);
            }
        }
        shared.setBeanResolver(new BeanFactoryResolver(beans));
        shared.setTypeLocator(new StandardTypeLocator(declaration.type().getClassLoader()));
    }

    /** Parses an attribute, or returns null if it is empty. Refuses what would fail or be null on every call. */
    public @Nullable SpelExpression parse(String attribute, String text) {
        if (text.isEmpty()) {
            return null;
        }
        try {
            SpelExpression expression = PARSER.parseRaw(text);
            check(expression.getAST(), false);
            return expression;
        } catch (ParseException | IllegalArgumentException e) {
            throw declaration.refusal("has a " + attribute + " \"" + text + "\" that cannot work: " + e.getMessage());
        }
    }

    /** Returns the context for one call. All contexts share the accessors, which cache reflection results. */
    public StandardEvaluationContext bind(@Nullable Object[] arguments) {
        StandardEvaluationContext context = new StandardEvaluationContext();
        shared.applyDelegatesTo(context);
        indexByName.forEach((name, index) -> context.setVariable(name, arguments[index]));
        return context;
    }

    /** Returns the declared type of an argument or of a chain of its getters, and {@code NONE} for anything else. */
    public ResolvableType declaredTypeOf(SpelNode node) {
        if (node instanceof VariableReference) {
            return declaration.parameterType(indexOf(node, false));
        }
        if (!(node instanceof CompoundExpression)) {
            return ResolvableType.NONE;
        }
        ResolvableType type = declaredTypeOf(node.getChild(0));
        for (int i = 1; i < node.getChildCount(); i++) {
            Method getter = node.getChild(i) instanceof PropertyOrFieldReference property
                    ? getterOf(type.toClass(), property.getName())
                    : null;
            type = getter == null ? ResolvableType.NONE : ResolvableType.forMethodReturnType(getter, type.toClass());
        }
        return type;
    }

    /** A name without # is valid only inside a selection or a projection, where it is a property of the element. */
    private void check(SpelNode node, boolean hasElement) {
        if (node instanceof VariableReference) {
            indexOf(node, hasElement);
        } else if (node instanceof BeanReference bean && !beans.containsBean(bean.getName())) {
            throw new IllegalArgumentException("there is no bean named " + bean.getName());
        } else if (!hasElement && (node instanceof PropertyOrFieldReference || node instanceof MethodReference)) {
            throw new IllegalArgumentException(
                    node.toStringAST() + " is not defined. Write an argument as #name, and text as 'text'");
        } else if (node instanceof CompoundExpression) {
            checkPath(node, hasElement);
        } else {
            // The keys of an inline map may be bare names.
            checkChildren(node, hasElement || node instanceof InlineMap);
        }
    }

    private void checkChildren(SpelNode node, boolean hasElement) {
        for (int i = 0; i < node.getChildCount(); i++) {
            check(node.getChild(i), hasElement);
        }
    }

    private void checkPath(SpelNode path, boolean hasElement) {
        SpelNode start = path.getChild(0);
        check(start, hasElement);
        int index = start instanceof VariableReference ? indexOf(start, hasElement) : -1;
        Class<?> type =
                index < 0 ? Object.class : declaration.parameterType(index).toClass();
        for (int i = 1; i < path.getChildCount(); i++) {
            SpelNode link = path.getChild(i);
            type = link instanceof PropertyOrFieldReference property
                    ? typeOfProperty(type, property.getName())
                    : Object.class;
            checkChildren(link, hasElement || !(link instanceof MethodReference));
        }
    }

    /** Returns the index of the parameter that a variable names. */
    private int indexOf(SpelNode variable, boolean hasElement) {
        String name = variable.toStringAST().substring(1);
        Integer index = hasElement && name.equals("this") ? Integer.valueOf(-1) : indexByName.get(name);
        if (index != null) {
            return index;
        }
        throw new IllegalArgumentException("#" + name + " is not one of its parameters"
                + (names == null
                        ? ", whose names are not in the class file. Compile with -parameters, or write #p0, #p1"
                                + " and so on"
                        : ", which are " + Arrays.toString(names)));
    }

    /** Returns the property's type, or {@code Object} if only the actual argument can tell. */
    private static Class<?> typeOfProperty(Class<?> owner, String name) {
        if (owner == Object.class
                || owner == Optional.class
                || owner.isArray()
                || owner.isPrimitive()
                || Modifier.isAbstract(owner.getModifiers())) {
            return Object.class;
        }
        Method getter = getterOf(owner, name);
        if (getter != null) {
            return getter.getReturnType();
        }
        Field field = ReflectionUtils.findField(owner, name);
        if (field == null || !Modifier.isPublic(field.getModifiers())) {
            throw new IllegalArgumentException(owner.getSimpleName() + " has no public property " + name);
        }
        return field.getType();
    }

    private static @Nullable Method getterOf(Class<?> owner, String property) {
        String capitalized = StringUtils.capitalize(property);
        for (String name :
                List.of(property, "get" + property, "is" + property, "get" + capitalized, "is" + capitalized)) {
            Method method = ClassUtils.getMethodIfAvailable(owner, name, new Class<?>[0]);
            if (method != null) {
                return method;
            }
        }
        return null;
    }
}
