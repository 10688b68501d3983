package dev.semel.spring.internal.value;

import dev.semel.spring.NotCompared;
import dev.semel.spring.internal.TypeSet;
import dev.semel.spring.internal.value.ValueNode.Member;
import java.io.ObjectOutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/**
 * The fields of one class that are compared. They are read directly, because a JSON mapper's output depends on its
 * version and settings, and omits whatever is hidden from responses.
 */
final class ComparedFields {
    private static final Set<Class<?>> STATELESS_ROOTS = Set.of(Object.class, Record.class, Number.class);
    private static final Set<ValueKind> UPLOADS = Set.of(ValueKind.MULTIPART_FILE, ValueKind.PART, ValueKind.RESOURCE);
    private static final ClassValue<ComparedFields> OF_CLASS = new ClassValue<>() {
        @Override
        protected ComparedFields computeValue(Class<?> type) {
            return new ComparedFields(type);
        }
    };

    record Included(Field field, ResolvableType type, DeclaredType declared) {}

    private final List<Included> included = new ArrayList<>();
    private final String[] names;
    private boolean omitsUnmarked;

    private ComparedFields(Class<?> type) {
        boolean container = ValueKind.of(type) == ValueKind.OWN_CONTAINER;
        for (Class<?> owner = type;
                owner != null
                        && !STATELESS_ROOTS.contains(owner)
                        && !(container && ValueKind.isFromContainerLibrary(owner));
                owner = owner.getSuperclass()) {
            if (TypeSet.isFromJdk(owner)) {
                throw IncomparableException.of(type, " by value");
            }
            addDeclaredBy(owner, type, container);
        }
        if (omitsUnmarked && included.isEmpty() && !container) {
            throw IncomparableException.of(type, ", since all its fields are transient or lazy");
        }
        // The sort is stable, so a field that hides its parent's stays before it.
        included.sort(Comparator.comparing(one -> one.field().getName()));
        names = new String[included.size()];
        for (int i = 0; i < names.length; i++) {
            String name = included.get(i).field().getName();
            boolean hidden = i > 0 && name.equals(included.get(i - 1).field().getName());
            names[i] = hidden ? "super." + names[i - 1] : name;
        }
    }

    /** @throws IncomparableException if its fields do not show its state */
    static ComparedFields of(Class<?> type) {
        return OF_CLASS.get(type);
    }

    List<Included> included() {
        return included;
    }

    boolean hasAny() {
        return !included.isEmpty();
    }

    List<Member> read(Object owner) {
        Member[] members = new Member[names.length];
        for (int i = 0; i < members.length; i++) {
            Included one = included.get(i);
            members[i] = new Member(names[i], one.declared(), ReflectionUtils.getField(one.field(), owner));
        }
        return Arrays.asList(members);
    }

    private void addDeclaredBy(Class<?> owner, Class<?> type, boolean container) {
        Set<String> marked = markedInConstructors(owner);
        for (Field field : owner.getDeclaredFields()) {
            // A double-brace collection captures variables. Those that matter are already among its elements.
            if (!holdsState(field)
                    || (container && field.isSynthetic())
                    || field.isAnnotationPresent(NotCompared.class)
                    || marked.contains(field.getName())) {
                continue;
            }
            ResolvableType declared = ResolvableType.forField(field, type);
            boolean isTransient = Modifier.isTransient(field.getModifiers()) && !holdsUploads(declared);
            if (isTransient && !container && serializesItself(type)) {
                throw IncomparableException.of(type, ", since it keeps its state in transient fields");
            }
            if (isTransient || isKotlinLazy(field)) {
                omitsUnmarked = true;
            } else if (field.trySetAccessible()) {
                included.add(new Included(field, declared, DeclaredType.of(declared)));
            } else {
                throw IncomparableException.of(type, " unless its module opens " + owner.getPackageName());
            }
        }
    }

    /** A synthetic field counts only if it holds a captured variable, an outer instance or a delegate. */
    private static boolean holdsState(Field field) {
        String name = field.getName();
        return !Modifier.isStatic(field.getModifiers())
                && (!field.isSynthetic()
                        || name.startsWith("val$")
                        || name.startsWith("this$")
                        || (name.startsWith("$") && Modifier.isFinal(field.getModifiers())));
    }

    private static boolean isKotlinLazy(Field field) {
        return field.getName().endsWith("$delegate")
                && field.getType().getName().equals("kotlin.Lazy");
    }

    /** Such a field is transient only because an upload is not serializable. */
    private static boolean holdsUploads(ResolvableType type) {
        return UPLOADS.contains(ValueKind.of(type.toClass()))
                || UPLOADS.contains(ValueKind.of(type.getNested(2).toClass()));
    }

    private static boolean serializesItself(Class<?> type) {
        return ReflectionUtils.findMethod(type, "writeObject", ObjectOutputStream.class) != null;
    }

    /** Kotlin puts the annotation of a constructor's property on the parameter alone. */
    private static Set<String> markedInConstructors(Class<?> owner) {
        Set<String> marked = new HashSet<>();
        if (owner.isRecord()) {
            return marked;
        }
        for (Constructor<?> constructor : owner.getDeclaredConstructors()) {
            Parameter[] parameters = constructor.getParameters();
            for (int i = 0; i < parameters.length && !constructor.isSynthetic(); i++) {
                if (parameters[i].isAnnotationPresent(NotCompared.class)) {
                    marked.add(nameOf(constructor, i));
                }
            }
        }
        return marked;
    }

    private static String nameOf(Constructor<?> constructor, int index) {
        var names = new DefaultParameterNameDiscoverer().getParameterNames(constructor);
        String name = names == null || index >= names.length ? null : names[index];
        if (name == null) {
            throw IncomparableException.of(
                    constructor.getDeclaringClass(),
                    ", since a parameter of its constructor is marked and has no name in the class file (in Kotlin,"
                            + " write @field:NotCompared)");
        }
        return name;
    }
}
