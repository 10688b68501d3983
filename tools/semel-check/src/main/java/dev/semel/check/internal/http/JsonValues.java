package dev.semel.check.internal.http;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** JSON as a flat list of its values, which is all that the checks need of it. */
public final class JsonValues {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(32)
                    .maxNameLength(256)
                    .build())
            .build();

    /**
     * A value. The text of an array is its length, and that of an object is empty.
     *
     * @param path a JSON Pointer
     * @param start where the value begins in the document, in chars
     */
    public record Value(String path, JsonToken token, String text, int start) {
        public String name() {
            return path.substring(path.lastIndexOf('/') + 1);
        }
    }

    private JsonValues() {}

    /** Returns the values, each container after its contents; or none if the text is not one JSON value. */
    public static List<Value> values(String text) {
        List<Value> values = new ArrayList<>();
        try (JsonParser parser = FACTORY.createParser(text.replaceFirst("^\\x{FEFF}", " "))) {
            if (parser.nextToken() != null) {
                collect(parser, "", values);
            }
            return parser.nextToken() == null ? values : List.of();
        } catch (IOException notJson) {
            return List.of();
        }
    }

    private static void collect(JsonParser parser, String path, List<Value> values) throws IOException {
        JsonToken token = parser.currentToken();
        int start = (int) parser.currentTokenLocation().getCharOffset();
        String text = "";
        if (token == JsonToken.START_OBJECT) {
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                collect(parser, path + "/" + name.replace("~", "~0").replace("/", "~1"), values);
            }
        } else if (token == JsonToken.START_ARRAY) {
            int length = 0;
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                collect(parser, path + "/" + length++, values);
            }
            text = String.valueOf(length);
        } else {
            text = parser.getText();
        }
        values.add(new Value(path, token, text, start));
    }
}
