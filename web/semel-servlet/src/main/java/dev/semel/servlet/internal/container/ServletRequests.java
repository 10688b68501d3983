package dev.semel.servlet.internal.container;

import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import jakarta.servlet.http.HttpServletRequest;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Translates a container's request for the HTTP rules. */
public final class ServletRequests {
    private static final String CERTIFICATES = "jakarta.servlet.request.X509Certificate";
    private static final String ALTERNATIVE_NAMES = "2.5.29.17";

    /** It counts like any unknown header, but no client can send this name. */
    private static final String CERTIFICATE_SUBJECT = "tls:subject";

    private static final Set<String> SAFE_METHODS = Set.of("GET", "HEAD", "OPTIONS", "TRACE");

    private ServletRequests() {}

    /** Returns whether the request's method promises that it has no effect. */
    public static boolean isSafe(HttpServletRequest request) {
        return SAFE_METHODS.contains(request.getMethod());
    }

    /** Returns the decoded path within the application, by which the container chose the servlet. */
    public static String pathOf(HttpServletRequest request) {
        return request.getServletPath() + Objects.requireNonNullElse(request.getPathInfo(), "");
    }

    /** Returns the path within the application, as it was sent. */
    public static String rawPathOf(HttpServletRequest request) {
        String uri = request.getRequestURI();
        String context = request.getContextPath();
        return uri.startsWith(context) ? uri.substring(context.length()) : uri;
    }

    /** Returns the request without its body. */
    public static Request head(HttpServletRequest request) {
        List<Map.Entry<String, String>> fields = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (String name : Collections.list(request.getHeaderNames())) {
            if (seen.add(name.toLowerCase(Locale.ROOT))) {
                Collections.list(request.getHeaders(name)).forEach(value -> fields.add(Map.entry(name, value)));
            }
        }
        // HTTP/2 has no Host header, and a filter that applies X-Forwarded-Host hides it.
        fields.add(Map.entry(Headers.AUTHORITY, request.getServerName()));
        if (request.isSecure()) {
            // Such a filter hides this one too, and a container that has TLS itself is sent none.
            fields.add(Map.entry("X-Forwarded-Proto", "https"));
        }
        if (request.getAttribute(CERTIFICATES) instanceof X509Certificate[] chain && chain.length > 0) {
            fields.add(Map.entry(CERTIFICATE_SUBJECT, subjectOf(chain[0])));
        }
        return new Request(request.getMethod(), request.getRequestURI(), request.getQueryString(), new Headers(fields));
    }

    /** Returns the subject of a client's certificate, which stays the same when the certificate is renewed. */
    private static String subjectOf(X509Certificate certificate) {
        byte[] alternatives = certificate.getExtensionValue(ALTERNATIVE_NAMES);
        return certificate.getSubjectX500Principal().getName()
                + (alternatives == null ? "" : ";" + HexFormat.of().formatHex(alternatives));
    }
}
