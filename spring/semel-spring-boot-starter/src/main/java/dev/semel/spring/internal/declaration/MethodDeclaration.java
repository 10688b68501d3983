package dev.semel.spring.internal.declaration;

import dev.semel.spring.Idempotent;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.List;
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

    /** The annotated methods of a class, inherited, private and static ones included. */
    public static List<MethodDeclaration> allIn(Class<?> type) {
        if (!AnnotationUtils.isCandidateClass(type, Idempotent.class)) {
            return List.of();
        }
        return MethodIntrospector.selectMethods(
                        type, (MethodIntrospector.MetadataLookup<MethodDeclaration>) method -> of(method, type))
                .values()
                .stream()
                .toList();
    }

    /** The declaration behind a method of a class or of one of its interfaces, if it has one. */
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

    /** Whether the method or its class has an annotation. */
    public boolean has(Class<? extends Annotation> other) {
        return AnnotatedElementUtils.hasAnnotation(method, other) || AnnotatedElementUtils.hasAnnotation(type, other);
    }

    public ResolvableType parameterType(int index) {
        return ResolvableType.forMethodParameter(method, index, type);
    }

    /** The failure of a declaration that cannot work. The reason goes on from the method's name. */
    public DeclarationException refusal(String reason) {
        return new DeclarationException(this + " " + reason);
    }

    @Override
    public String toString() {
        return "@Idempotent method " + type.getName() + "." + method.getName();
    }
}
