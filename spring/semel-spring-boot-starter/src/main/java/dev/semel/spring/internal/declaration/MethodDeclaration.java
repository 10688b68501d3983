package dev.semel.spring.internal.declaration;

import dev.semel.spring.Idempotent;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;

/**
 * One annotated method of one class.
 *
 * @param method the method that runs
 * @param annotated the method that carries the annotation, whose parameter names the expressions use
 */
public record MethodDeclaration(Class<?> type, Method method, Method annotated, Idempotent annotation) {

    /** Returns the annotated methods of a class, including inherited, private and static ones. */
    public static List<MethodDeclaration> allIn(Class<?> type) {
        if (!AnnotationUtils.isCandidateClass(type, Idempotent.class)) {
            return List.of();
        }
        MethodIntrospector.MetadataLookup<MethodDeclaration> lookup = method -> of(method, type);
        return List.copyOf(MethodIntrospector.selectMethods(type, lookup).values());
    }

    /** Returns the declaration of a method of a class or of one of its interfaces, or null if it is not annotated. */
    public static @Nullable MethodDeclaration of(Method invoked, Class<?> beanClass) {
        Class<?> type = ClassUtils.getUserClass(beanClass);
        Method method = AopUtils.getMostSpecificMethod(invoked, type);
        MergedAnnotation<Idempotent> found = MergedAnnotations.from(
                        method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                .get(Idempotent.class);
        if (!found.isPresent()) {
            return null;
        }
        return new MethodDeclaration(
                type, method, found.getSource() instanceof Method source ? source : method, found.synthesize());
    }

    /** Returns whether the method or its class has an annotation. */
    public boolean has(Class<? extends Annotation> other) {
        return AnnotatedElementUtils.hasAnnotation(method, other) || AnnotatedElementUtils.hasAnnotation(type, other);
    }

    public ResolvableType parameterType(int index) {
        return ResolvableType.forMethodParameter(method, index, type);
    }

    /** Returns a parameter's class, or its content's class if it is an {@code Optional}. */
    public Class<?> parameterClass(int index) {
        ResolvableType declared = parameterType(index);
        return (declared.toClass() == Optional.class ? declared.getGeneric(0) : declared).toClass();
    }

    public IntStream parameterIndexes() {
        return IntStream.range(0, method.getParameterCount());
    }

    /** Returns a parameter of both {@link #method} and {@link #annotated}, since either may have its annotations. */
    public Stream<Parameter> parametersAt(int index) {
        return Stream.of(method.getParameters()[index], annotated.getParameters()[index]);
    }

    public boolean parameterHasAny(int index, String... annotations) {
        return parametersAt(index)
                .map(parameter -> MergedAnnotations.from(parameter.getAnnotations()))
                .anyMatch(found -> Stream.of(annotations).anyMatch(found::isPresent));
    }

    /** Returns the exception for a declaration that cannot work. Its message is the method's name, then the reason. */
    public DeclarationException refusal(String reason) {
        return new DeclarationException(this + " " + reason);
    }

    @Override
    public String toString() {
        return "@Idempotent method " + type.getName() + "." + method.getName();
    }
}
