package dev.semel.check.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An HTTP request. Immutable. */
@SuppressWarnings("ArrayRecordComponent") // The body is never changed, and requests are never compared.
public record Request(String method, URI url, List<Header> headers, byte[] body) {
    private static final Pattern WRITE_HEADERS = Pattern.compile("content-.*|if-.*|range|x-(http-)?method.*");
    private static final Set<String> METHODS_WITH_BODY = Set.of("POST", "PUT", "PATCH");

    public Request {
        headers = List.copyOf(headers);
    }

    public String text() {
        return new String(body, UTF_8);
    }

    public Optional<String> header(String name) {
        return Header.find(headers, name);
    }

    public Origin origin() {
        return Origin.of(url);
    }

    public boolean sharesOriginWith(Request other) {
        return origin().equals(other.origin());
    }

    /** Returns the path and query. */
    public String target() {
        URI ascii = URI.create(url.toASCIIString());
        String path = ascii.getRawPath().isEmpty() ? "/" : ascii.getRawPath();
        return ascii.getRawQuery() == null ? path : path + "?" + ascii.getRawQuery();
    }

    /** Returns a copy with these headers in place of any of the same names. */
    public Request with(List<Header> replacements) {
        Stream<Header> kept = headers.stream()
                .filter(header -> Header.find(replacements, header.name()).isEmpty());
        return new Request(
                method, url, Stream.concat(kept, replacements.stream()).toList(), body);
    }

    public Request without(Pattern names) {
        return new Request(
                method,
                url,
                headers.stream().filter(header -> !header.matches(names)).toList(),
                body);
    }

    public Request withBody(byte[] other) {
        return new Request(method, url, headers, other);
    }

    /** Returns an unconditional GET, HEAD or OPTIONS of the same URL, with the same credentials. */
    public Request reading(String safeMethod) {
        return new Request(safeMethod, url, without(WRITE_HEADERS).headers, new byte[0]);
    }

    /** Returns the request in HTTP/1.1. */
    public byte[] bytes() {
        List<Header> all = new ArrayList<>(List.of(
                new Header("Host", header("Host").orElse(origin().authority())),
                new Header("User-Agent", header("User-Agent").orElse("semel-check")),
                new Header("Accept", header("Accept").orElse("*/*")),
                new Header("Connection", "close")));
        all.addAll(headers.stream()
                .filter(header -> Header.find(all, header.name()).isEmpty())
                .toList());
        if (body.length > 0 || METHODS_WITH_BODY.contains(method)) {
            all.add(new Header("Content-Length", String.valueOf(body.length)));
        }
        String head = all.stream()
                .map(header -> header.name() + ": " + header.value() + "\r\n")
                .collect(Collectors.joining("", method + " " + target() + " HTTP/1.1\r\n", "\r\n"));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.writeBytes(head.getBytes(UTF_8));
        bytes.writeBytes(body);
        return bytes.toByteArray();
    }
}
