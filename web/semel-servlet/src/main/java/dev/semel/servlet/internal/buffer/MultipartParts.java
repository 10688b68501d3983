package dev.semel.servlet.internal.buffer;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The parts that a container has parsed, which can be written as a multipart body again. */
public record MultipartParts(List<Part> parts, String boundary) {
    private static final Pattern BOUNDARY = Pattern.compile("(?i);\\s*boundary\\s*=\\s*(?:\"([^\"]+)\"|([^\\s;]+))");

    static MultipartParts of(HttpServletRequest request) throws IOException, ServletException {
        Matcher boundary = BOUNDARY.matcher(request.getContentType());
        if (!boundary.find()) {
            throw new ServletException("The multipart body has no boundary");
        }
        return new MultipartParts(List.copyOf(request.getParts()), boundary.group(boundary.group(1) == null ? 2 : 1));
    }

    /** Returns the parts that are not files, by name. */
    public Map<String, List<String>> fields(Charset charset) throws IOException {
        Map<String, List<String>> fields = new LinkedHashMap<>();
        for (Part part : parts) {
            if (part.getSubmittedFileName() == null && part.getName() != null) {
                try (InputStream content = part.getInputStream()) {
                    fields.computeIfAbsent(part.getName(), name -> new ArrayList<>())
                            .add(new String(content.readAllBytes(), charset));
                }
            }
        }
        return fields;
    }

    void writeTo(OutputStream out, Set<String> ignored) throws IOException {
        for (Part part : parts) {
            if (part.getName() == null || !ignored.contains(part.getName())) {
                write(part, out);
            }
        }
        out.write(("--" + boundary + "--\r\n").getBytes(UTF_8));
    }

    private void write(Part part, OutputStream out) throws IOException {
        StringBuilder head = new StringBuilder("--" + boundary + "\r\n");
        for (String name : part.getHeaderNames()) {
            part.getHeaders(name).forEach(value -> head.append(name + ": " + value + "\r\n"));
        }
        out.write((head + "\r\n").getBytes(UTF_8));
        try (InputStream content = part.getInputStream()) {
            content.transferTo(out);
        }
        out.write("\r\n".getBytes(UTF_8));
    }
}
