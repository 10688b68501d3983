package dev.semel.spring.internal.value;

import dev.semel.http.internal.caller.KnownHeaders;
import dev.semel.spring.internal.value.ValueNode.Member;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpHeaders;
import org.springframework.http.RequestEntity;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.multipart.MultipartFile;

/** The content of uploads, HTTP entities and requests. A host is left out, since a retry may reach another node. */
public final class WebValues {
    private WebValues() {}

    /** Returns the method, path and parameters of a servlet request or a {@code WebRequest}, but not its body. */
    public static Object targetOf(Object given) {
        Object inner = given instanceof ServletRequestAttributes wrapper ? wrapper.getRequest() : given;
        if (!(inner instanceof HttpServletRequest request)) {
            throw IncomparableException.of(given.getClass(), " by value");
        }
        return List.of(request.getMethod(), request.getRequestURI(), request.getParameterMap());
    }

    /** Returns the headers, from {@code HttpHeaders} or a map, that do not change between tries. */
    public static Object stableHeadersOf(Object headers) {
        Map<String, Object> stable = new HashMap<>();
        BiConsumer<Object, Object> keep = (name, values) -> {
            if (KnownHeaders.mayBePartOfRequest(name.toString())) {
                stable.put(name.toString().toLowerCase(Locale.ROOT), values);
            }
        };
        if (headers instanceof HttpHeaders typed) {
            typed.forEach(keep);
        } else {
            ((Map<?, ?>) headers).forEach(keep);
        }
        return stable;
    }

    static ValueNode nodeOfMultipartFile(Object upload) {
        MultipartFile file = (MultipartFile) upload;
        return FileValues.nodeOf(file.getOriginalFilename(), file.getContentType(), file);
    }

    static ValueNode nodeOfPart(Object upload) {
        Part part = (Part) upload;
        return FileValues.nodeOf(part.getSubmittedFileName(), part.getContentType(), part::getInputStream);
    }

    static ValueNode nodeOfEntity(Object value) {
        HttpEntity<?> entity = (HttpEntity<?>) value;
        return new ValueNode.Members(
                HttpEntity.class.getName(),
                List.of(
                        Member.untyped("body", entity.getBody()),
                        Member.untyped("headers", entity.getHeaders()),
                        Member.untyped("target", value instanceof RequestEntity<?> request ? lineOf(request) : null)));
    }

    private static List<String> lineOf(RequestEntity<?> request) {
        URI url = request.getUrl();
        return List.of(
                Objects.toString(request.getMethod()),
                Objects.toString(url.getRawPath(), ""),
                Objects.toString(url.getRawQuery(), ""));
    }
}
