package dev.semel.http.client;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;

/** Reads one member of a reply that may or may not be a JSON object. */
final class JsonMember {
    private static final JsonFactory JSON = new JsonFactory();

    private JsonMember() {}

    /** The text of a top-level scalar, or the empty string if there is none. */
    static String in(Reply reply, String name) {
        if (!reply.isComplete()) {
            return "";
        }
        try (JsonParser parser = JSON.createParser(reply.body())) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return "";
            }
            for (String member = parser.nextFieldName(); member != null; member = parser.nextFieldName()) {
                parser.nextToken();
                if (member.equals(name)) {
                    return parser.getValueAsString("");
                }
                parser.skipChildren();
            }
            return "";
        } catch (IOException notJson) {
            return "";
        }
    }
}
