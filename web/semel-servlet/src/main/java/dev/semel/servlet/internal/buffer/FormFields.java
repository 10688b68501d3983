package dev.semel.servlet.internal.buffer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Problem;
import dev.semel.servlet.internal.container.ContainerQuirks;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a URL-encoded form or query, in order. Names and values hold one byte in each character, because the
 * handler may still choose the charset, and because decoding would make different invalid values equal.
 */
public record FormFields(List<Map.Entry<String, String>> fields) {
    private static final int MAX_FIELDS = 10_000;
    private static final Pattern FIELD = Pattern.compile("[^&]+");
    private static final Pattern STRAY_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

    public static FormFields parse(Body body) {
        return parse(new String(body.toArray(), ISO_8859_1));
    }

    public static FormFields parse(@Nullable String encoded) {
        List<Map.Entry<String, String>> fields = new ArrayList<>();
        for (Matcher field = FIELD.matcher(encoded == null ? "" : encoded); field.find(); ) {
            if (fields.size() == MAX_FIELDS) {
                throw Problem.REQUEST_TOO_LARGE.refusal(
                        "A protected form may have at most " + MAX_FIELDS + " fields. Nothing ran.");
            }
            String[] pair = field.group().split("=", 2);
            fields.add(Map.entry(unescape(pair[0]), pair.length == 1 ? "" : unescape(pair[1])));
        }
        return new FormFields(fields);
    }

    /**
     * Returns the fields of a body that the container has consumed. It lists the query's values first, and those are
     * left out.
     */
    static FormFields parsedBy(HttpServletRequest request) {
        Charset charset = charsetOf(request);
        Map<String, List<String>> query = parse(request.getQueryString()).decode(UTF_8);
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
        return fields.stream()
                .map(field -> URLEncoder.encode(field.getKey(), ISO_8859_1) + "="
                        + URLEncoder.encode(field.getValue(), ISO_8859_1))
                .collect(Collectors.joining("&"))
                .getBytes(ISO_8859_1);
    }

    private static String unescape(String escaped) {
        return URLDecoder.decode(STRAY_PERCENT.matcher(escaped).replaceAll("%25"), ISO_8859_1);
    }

    private static String bytes(String text, Charset charset) {
        return new String(text.getBytes(charset), ISO_8859_1);
    }

    private static String text(String bytes, Charset charset) {
        return new String(bytes.getBytes(ISO_8859_1), charset);
    }
}
