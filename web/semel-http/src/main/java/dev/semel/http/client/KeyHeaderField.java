package dev.semel.http.client;

import dev.semel.http.internal.admission.KeyHeader;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Optional;

/** Puts a key in a request's header, and finds one that is already there. */
final class KeyHeaderField {
    private final String name;

    KeyHeaderField(String name) {
        // The JDK refuses malformed and reserved names. Let it do so now, and not at the first request.
        HttpRequest.newBuilder().header(name, "key");
        this.name = name;
    }

    Optional<String> in(HttpRequest request) {
        List<String> values = request.headers().allValues(name);
        if (values.size() > 1) {
            throw new IllegalArgumentException("The request has " + values.size() + " " + name + " headers; send one.");
        }
        return values.stream().findFirst().map(KeyHeaderField::keyIn);
    }

    HttpRequest add(HttpRequest request, String key) {
        if (!KeyHeader.canCarry(key)) {
            throw new IllegalArgumentException(
                    "A key must be 1 to 255 characters of printable ASCII, and not blank. A UUID will do.");
        }
        Optional<String> present = in(request);
        if (present.isEmpty()) {
            return HttpRequest.newBuilder(request, (header, value) -> true)
                    .header(name, KeyHeader.spell(key))
                    .build();
        }
        if (!present.get().equals(key)) {
            throw new IllegalArgumentException("The request already has another key in " + name + "; give only one.");
        }
        return request;
    }

    private static String keyIn(String value) {
        return KeyHeader.unquote(value)
                .orElseThrow(() -> new IllegalArgumentException(
                        "The key in the request's header starts with a quote but is not an RFC 9651 String."));
    }

    @Override
    public String toString() {
        return name;
    }
}
