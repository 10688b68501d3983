package dev.semel.servlet.internal.buffer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.FormReader;
import dev.semel.http.internal.message.Problem;
import dev.semel.servlet.internal.container.ContainerQuirks;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The fields of a URL-encoded form or query, in order. Names and values hold one byte in each character, because the
 * handler may still choose the charset, and because decoding would make different invalid values equal.
 */
public record FormFields(List<Map.Entry<String, String>> fields) {
    private static final int MAX_FIELDS = 10_000;

    public static FormFields parse(Body body) throws IOException {
        List<Map.Entry<String, String>> fields = new ArrayList<>();
        for (FormReader form = new FormReader(body); form.hasField(); ) {
            if (fields.size() == MAX_FIELDS) {
                throw Problem.REQUEST_TOO_LARGE.refusal(
                        "A protected form may have at most " + MAX_FIELDS + " fields. Nothing ran.");
            }
            fields.add(Map.entry(form.name(Integer.MAX_VALUE), form.value()));
        }
        return new FormFields(fields);
    }

    public static FormFields ofQuery(HttpServletRequest request) throws IOException {
        String query = request.getQueryString();
        return parse(query == null ? Body.EMPTY : Body.of(query.getBytes(ISO_8859_1)));
    }

    /**
     * Returns the fields of a body that the container has consumed. It lists the query's values first, and those are
     * left out.
     */
    static FormFields parsedBy(HttpServletRequest request) throws IOException {
        Charset charset = charsetOf(request);
        Map<String, List<String>> query = ofQuery(request).decode(UTF_8);
        List<Map.Entry<String, String>> fields = new ArrayList<>();
        request.getParameterMap()
                .forEach((name, values) -> Arrays.stream(values)
                        .skip(query.getOrDefault(name, List.of()).size())
                        .forEach(value -> fields.add(Map.entry(bytes(name, charset), bytes(value, charset)))));
        return new FormFields(fields);
    }

    /** Returns the charset in which the container would decode the request's form. */
    public static Charset charsetOf(HttpServletRequest request) {
        String name = request.getCharacterEncoding();
        try {
            return name == null ? ContainerQuirks.defaultFormCharset(request) : Charset.forName(name);
        } catch (IllegalArgumentException unknown) {
            return ContainerQuirks.defaultFormCharset(request);
        }
    }

    public Map<String, List<String>> decode(Charset charset) {
        Map<String, List<String>> decoded = new LinkedHashMap<>();
        for (Map.Entry<String, String> field : fields) {
            decoded.computeIfAbsent(text(field.getKey(), charset), name -> new ArrayList<>())
                    .add(text(field.getValue(), charset));
        }
        return decoded;
    }

    public FormFields without(Set<String> names) {
        return new FormFields(
                fields.stream().filter(field -> !names.contains(field.getKey())).toList());
    }

    /** Sorts by name, because containers do not keep the order of names. The values of one name keep their order. */
    FormFields sorted() {
        return new FormFields(fields.stream().sorted(Map.Entry.comparingByKey()).toList());
    }

    public byte[] encode() {
        ByteArrayOutputStream form = new ByteArrayOutputStream();
        for (Map.Entry<String, String> field : fields) {
            if (form.size() > 0) {
                form.write('&');
            }
            PercentEncoding.escape(field.getKey(), form);
            form.write('=');
            PercentEncoding.escape(field.getValue(), form);
        }
        return form.toByteArray();
    }

    private static String bytes(String text, Charset charset) {
        return new String(text.getBytes(charset), ISO_8859_1);
    }

    private static String text(String bytes, Charset charset) {
        return new String(bytes.getBytes(ISO_8859_1), charset);
    }
}
