package dev.semel.http.internal.admin;

import dev.semel.http.StoredResponse;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Checks a response that an operator has typed, and turns it into a {@link StoredResponse}. */
public final class ManualResponse {
    private static final Set<Integer> STATUSES_WITHOUT_BODY = Set.of(204, 205, 304);

    /** One part of the response is not valid. */
    public static final class InvalidPartException extends IllegalArgumentException {
        private final String part;

        private InvalidPartException(String part, String message) {
            super(message);
            this.part = part;
        }

        /** Returns {@code status}, {@code header} or {@code body}. */
        public String part() {
            return part;
        }
    }

    private ManualResponse() {}

    /**
     * Builds the response, or throws {@link InvalidPartException}.
     *
     * @param headerLines each as {@code Name: value}
     * @param body called after the status is checked, because it may wait for input
     */
    public static StoredResponse parse(long status, List<String> headerLines, Supplier<byte[]> body) {
        int code = (int) status;
        if (code != status || !StoredResponse.isFinalStatus(code)) {
            throw new InvalidPartException("status", "A response's status is 200 to 999, not " + status);
        }
        List<Map.Entry<String, String>> headers =
                headerLines.stream().map(ManualResponse::parseHeader).toList();
        byte[] bytes = body.get();
        if (bytes.length > 0 && STATUSES_WITHOUT_BODY.contains(code)) {
            throw new InvalidPartException("body", "A response with status " + status + " has no body");
        }
        try {
            return StoredResponse.of(code, headers, bytes);
        } catch (IllegalArgumentException e) {
            throw new InvalidPartException("header", String.valueOf(e.getMessage()));
        }
    }

    private static Map.Entry<String, String> parseHeader(String line) {
        String[] parts = line.split(":", 2);
        if (parts.length < 2) {
            throw new InvalidPartException("header", "Write each header as 'Name: value'");
        }
        return Map.entry(parts[0].strip(), parts[1].strip());
    }
}
