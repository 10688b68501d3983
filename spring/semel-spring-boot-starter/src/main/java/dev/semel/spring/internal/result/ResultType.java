package dev.semel.spring.internal.result;

import dev.semel.Codec;
import dev.semel.spring.JsonCodecs;
import dev.semel.spring.internal.Libraries;
import dev.semel.spring.internal.TypeSet;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseBody;

/**
 * The result type of an annotated method.
 *
 * @param value the result's type, which for a future is the type of its value
 */
public record ResultType(ResolvableType value, boolean future) {
    private static final TypeSet ENTITY = new TypeSet("org.springframework.http.HttpEntity");
    private static final TypeSet ASYNCHRONOUS = new TypeSet(
            "java.util.concurrent.Callable",
            "java.util.concurrent.CompletionStage",
            "java.util.concurrent.Flow$Publisher",
            "java.util.concurrent.Future",
            "kotlinx.coroutines.flow.Flow",
            "org.reactivestreams.Publisher",
            "org.springframework.web.context.request.async.DeferredResult",
            "org.springframework.web.context.request.async.WebAsyncTask",
            "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
            "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody");
    private static final TypeSet NOT_DATA = new TypeSet(
            "java.io.InputStream",
            "java.util.Iterator",
            "java.util.stream.BaseStream",
            "org.springframework.core.io.InputStreamSource",
            "org.springframework.web.servlet.ModelAndView",
            "org.springframework.web.servlet.View");

    private static final TypeSet OUTPUT =
            new TypeSet("jakarta.servlet.ServletResponse", "java.io.OutputStream", "java.io.Writer");

    public static ResultType of(MethodDeclaration declaration) {
        for (Class<?> parameter : declaration.method().getParameterTypes()) {
            if (OUTPUT.includes(parameter)) {
                throw declaration.refusal("takes a " + parameter.getSimpleName() + ", and what it writes there would be"
                        + " missing from a replay. Return a ResponseEntity, or protect the request with the filter");
            }
        }
        ResolvableType returned = ResolvableType.forMethodReturnType(declaration.method(), declaration.type());
        boolean future = returned.toClass() == CompletableFuture.class || returned.toClass() == CompletionStage.class;
        if (KotlinDetector.isSuspendingFunction(declaration.method())) {
            throw declaration.refusal("suspends, so it returns before its work ends. Return a CompletableFuture");
        }
        ResultType result = new ResultType(future ? returned.getGeneric(0) : returned, future);
        check(declaration, returned, result.value());
        return result;
    }

    /** Refuses what a replay could not give back as an equal value of the same type. */
    private static void check(MethodDeclaration declaration, ResolvableType returned, ResolvableType part) {
        Class<?> type = part.toClass();
        if (ASYNCHRONOUS.includes(type)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null) {
            throw declaration.refusal("returns " + returned + ", whose work goes on later, and Semel cannot see it end."
                    + " Return a value or a CompletableFuture, or protect the request with the filter");
        }
        if (type == Object.class || NOT_DATA.includes(type)) {
            throw declaration.refusal("returns " + returned + ", which cannot be read back from JSON. Declare a type"
                    + " of data, or protect the request with the filter");
        }
        if (ENTITY.includes(type) && type != ResponseEntity.class) {
            throw declaration.refusal("returns " + returned + ". Declare a ResponseEntity");
        }
        // Plain JSON can be read into a map of Object. An unknown element of any other type would come back as a map.
        if (!Map.class.isAssignableFrom(type)) {
            Arrays.stream(part.getGenerics()).forEach(generic -> check(declaration, returned, generic));
        }
    }

    /** Returns the codec of the result. Refuses a type that the mapper could not read back. */
    public Codec<Object> codec(MethodDeclaration declaration, JsonCodecs json) {
        boolean entity = ENTITY.includes(value.toClass());
        boolean sentAsJson = Libraries.SPRING_WEB && isHandler(declaration, entity);
        JsonCodecs verified =
                type -> new VerifiedCodec(declaration, readable(type, declaration, json, sentAsJson), sentAsJson);
        return entity ? new ResponseEntityCodec(codecOf(value.getGeneric(0), verified)) : codecOf(value, verified);
    }

    private static boolean isHandler(MethodDeclaration declaration, boolean entity) {
        return AnnotatedElementUtils.hasAnnotation(declaration.method(), RequestMapping.class)
                && (entity || declaration.has(ResponseBody.class));
    }

    /** An application's own {@code JsonCodecs} cannot list unreadable types, so only its results are checked. */
    private static Codec<Object> readable(
            Type type, MethodDeclaration declaration, JsonCodecs json, boolean sentAsJson) {
        if (!(json instanceof MapperCodecs mapper)) {
            return json.forType(type);
        }
        mapper.unreadablePartOf(type).ifPresent(part -> {
            throw declaration.refusal("returns " + type.getTypeName() + ", which cannot be replayed: the JSON"
                    + " mapper cannot construct " + part.getName() + ". Return a record or another concrete class, or"
                    + " tell the mapper how to read it, as @JsonTypeInfo and @JsonCreator do");
        });
        return mapper.unchecked(type, sentAsJson);
    }

    /** Returns the codec of a result or an argument. */
    @SuppressWarnings("unchecked")
    public static Codec<Object> codecOf(ResolvableType type, JsonCodecs json) {
        Class<?> raw = ClassUtils.resolvePrimitiveIfNecessary(type.toClass());
        if (raw == Void.class || raw == void.class) {
            return (Codec<Object>) (Codec<?>) Codec.none();
        }
        if (raw == byte[].class) {
            return (Codec<Object>) (Codec<?>) Codec.bytes();
        }
        if (raw == Optional.class) {
            // Not every mapper supports Optional. An empty one is stored as zero bytes, which is never valid JSON.
            Codec<Object> content = json.forType(resolved(type.getGeneric(0)).getType());
            return Codec.of(
                    value ->
                            ((Optional<?>) value).isEmpty() ? new byte[0] : content.encode(((Optional<?>) value).get()),
                    bytes -> bytes.length == 0 ? Optional.empty() : Optional.of(content.decode(bytes)));
        }
        return json.forType(resolved(type).getType());
    }

    /** Returns the type with each variable and wildcard replaced by its actual type in the bean's class. */
    private static ResolvableType resolved(ResolvableType type) {
        Class<?> raw = type.toClass();
        if (!type.hasGenerics() || type.getType() instanceof Class<?>) {
            return ResolvableType.forClass(raw);
        }
        return ResolvableType.forClassWithGenerics(
                raw, Arrays.stream(type.getGenerics()).map(ResultType::resolved).toArray(ResolvableType[]::new));
    }
}
