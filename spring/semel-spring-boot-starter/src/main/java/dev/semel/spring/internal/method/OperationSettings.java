package dev.semel.spring.internal.method;

import dev.semel.Doubt;
import dev.semel.Inbox;
import dev.semel.LeasedOperationBuilder;
import dev.semel.OperationBuilder;
import dev.semel.Resolver;
import dev.semel.Step;
import dev.semel.spring.Idempotent;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.result.RejectionCodecs;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Reads the attributes of one annotated method into the engine's settings, and refuses values that cannot work. */
record OperationSettings(MethodDeclaration declaration, SemelBeans starter, ConfigurableListableBeanFactory beans) {
    private static final Duration DEFAULT_SETTLE = Duration.ofSeconds(30);

    /** HTTP clients throw these both when they could not connect and when no answer came. */
    private static final Set<String> NEVER_HARMLESS = Set.of(
            "feign.FeignException",
            "feign.RetryableException",
            "jakarta.ws.rs.ProcessingException",
            "org.springframework.web.client.ResourceAccessException",
            "org.springframework.web.client.RestClientException",
            "org.springframework.web.reactive.function.client.WebClientException",
            "org.springframework.web.reactive.function.client.WebClientRequestException");

    /** Applies the attributes that every kind of operation has. */
    <B extends OperationBuilder<Object, B>> B applyCommon(B operation) {
        operation.retention(duration(annotation().retention()).orElse(starter.retention()));
        duration(annotation().waitFor()).ifPresent(operation::waitFor);
        for (Class<? extends Throwable> type : annotation().rejections()) {
            RejectionCodecs.declare(declaration, type, operation, beans);
        }
        return operation;
    }

    /** Applies the common attributes, and those of an operation that has a lease. */
    @SuppressWarnings("unchecked")
    <B extends LeasedOperationBuilder<Object, B>> B applyLeased(B operation) {
        duration(annotation().lease()).ifPresent(operation::lease);
        for (Class<? extends Throwable> type : annotation().harmless()) {
            if (NEVER_HARMLESS.contains(type.getName())) {
                throw declaration.refusal("lists " + type.getSimpleName() + " as harmless, but it is also thrown for"
                        + " a timeout, after which a retry would repeat the effect. If the method has no effect before"
                        + " the request, list ConnectException, which also counts inside Spring's wrappers. Or set"
                        + " harmlessWhen");
            }
            operation.harmless(type);
        }
        if (!annotation().harmlessWhen().isEmpty()) {
            operation.harmlessWhen(bean(annotation().harmlessWhen(), Predicate.class));
        }
        return applyCommon(operation);
    }

    Inbox.Builder inbox() {
        Inbox.Builder inbox = Inbox.builder(starter.semel(), annotation().name());
        duration(annotation().retention()).ifPresent(inbox::retention);
        return inbox;
    }

    Step<?>[] steps() {
        return Arrays.stream(annotation().steps()).map(this::step).toArray(Step<?>[]::new);
    }

    private Step<?> step(String name) {
        Step<?> step = bean(name, Step.class);
        if (step instanceof Step.Outside<?> outside && outside.hasResolver()) {
            starter.tenants().checkResolversCanWork();
        }
        if (step instanceof Step.Database<?> && starter.databases().mayWriteElsewhere()) {
            throw declaration.refusal("has the database step " + name + ", which commits in the store's database, but"
                    + " each tenant has a database of its own. Make it an outside step that calls a @Transactional"
                    + " @Idempotent method");
        }
        return step;
    }

    @SuppressWarnings("unchecked")
    Doubt<Object> doubtPolicy(ResolvableType result) {
        Idempotent annotation = annotation();
        if (annotation.resolver().isEmpty()) {
            if (!annotation.settle().isEmpty()) {
                throw declaration.refusal("cannot use settle, because it has no resolver");
            }
            return duration(annotation.rerunWithin()).map(Doubt::rerunWithin).orElseGet(Doubt::hold);
        }
        if (!annotation.rerunWithin().isEmpty()) {
            throw declaration.refusal("cannot use rerunWithin, because it has a resolver");
        }
        Resolver<Object> resolver = bean(annotation.resolver(), Resolver.class);
        checkResolverType(annotation.resolver(), result);
        starter.tenants().checkResolversCanWork();
        return Doubt.ask(resolver, duration(annotation.settle()).orElse(DEFAULT_SETTLE));
    }

    /** A resolver's result goes through the method's codec, so one of another type would be stored wrongly. */
    private void checkResolverType(String name, ResolvableType result) {
        ResolvableType resolver = beans.containsBeanDefinition(name)
                ? beans.getMergedBeanDefinition(name).getResolvableType()
                : ResolvableType.forInstance(beans.getBean(name));
        ResolvableType answer = resolver.as(Resolver.class).getGeneric(0);
        Class<?> expected = result.toClass() == void.class ? Void.class : result.toClass();
        boolean fits = (expected.isPrimitive() || expected == Void.class)
                ? ClassUtils.isAssignable(expected, answer.toClass())
                : result.isAssignableFrom(answer);
        if (answer.toClass() != Object.class && !fits) {
            throw declaration.refusal("returns " + result + ", but its resolver " + name + " answers with " + answer);
        }
    }

    private <T> T bean(String name, Class<T> type) {
        if (!beans.containsBean(name) || !type.isInstance(beans.getBean(name))) {
            throw declaration.refusal("needs a " + type.getSimpleName() + " bean named " + name + ". Define one");
        }
        return beans.getBean(name, type);
    }

    /** Refuses a number without a unit: read as milliseconds, a retention of "24" would protect nothing. */
    private Optional<Duration> duration(String attribute) {
        if (attribute.isEmpty()) {
            return Optional.empty();
        }
        String text =
                Objects.toString(beans.resolveEmbeddedValue(attribute), "").strip();
        if (text.matches("[+-]?\\d*")) {
            throw declaration.refusal("has the duration \"" + text + "\", which needs a unit, as in 30s or 24h");
        }
        return Optional.of(DurationStyle.detectAndParse(text));
    }

    private Idempotent annotation() {
        return declaration.annotation();
    }
}
