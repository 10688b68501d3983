package dev.semel.http.internal.setting;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** An RFC 6901 JSON Pointer to something inside a document. Each step is a member's name or an element's index. */
public record JsonPointer(List<String> steps) {
    private static final int MAX_LENGTH = 1024;
    private static final Pattern BAD_ESCAPE = Pattern.compile("~(?![01])");

    /**
     * Reads a pointer.
     *
     * @throws IllegalArgumentException if it is malformed, or points at the whole document
     */
    public static JsonPointer parse(String text) {
        HiddenCharacters.refuse("A JSON Pointer", text);
        if (!text.startsWith("/") || text.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("A JSON Pointer starts with a slash, as in /id or /data/0/id, and has at"
                    + " most " + MAX_LENGTH + " characters");
        }
        if (BAD_ESCAPE.matcher(text).find()) {
            throw new IllegalArgumentException("In a JSON Pointer, write a name's ~ as ~0 and its / as ~1");
        }
        return new JsonPointer(Arrays.stream(text.substring(1).split("/", -1))
                .map(step -> step.replace("~1", "/").replace("~0", "~"))
                .toList());
    }
}
