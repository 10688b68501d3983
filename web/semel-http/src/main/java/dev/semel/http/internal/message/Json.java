package dev.semel.http.internal.message;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Reads and writes JSON in UTF-8. */
public final class Json {
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

    // Every limit is set explicitly, because a fingerprint must not change with the library's defaults.
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(200)
                    .maxNumberLength(1_000)
                    .maxNameLength(50_000)
                    .maxStringLength(20_000_000)
                    .maxDocumentLength(-1)
                    .build())
            .build();

    private Json() {}

    /** Writes the members of one object. */
    public interface Members {
        void write(JsonGenerator json) throws IOException;
    }

    /** Returns a parser that skips a byte order mark. It fails on invalid UTF-8, so different bytes stay different. */
    public static JsonParser parser(ByteSource body) throws IOException {
        boolean marked = Arrays.equals(body.open().readNBytes(BYTE_ORDER_MARK.length), BYTE_ORDER_MARK);
        InputStream bytes = body.open();
        bytes.skipNBytes(marked ? BYTE_ORDER_MARK.length : 0);
        return FACTORY.createParser(new InputStreamReader(bytes, StandardCharsets.UTF_8.newDecoder()));
    }

    /**
     * Returns the text of a string, number or boolean at the top level of an object. It is empty if there is none, or
     * if the body is anything but one whole object that repeats no name.
     */
    public static String member(Body body, String name) {
        try (JsonParser json = parser(body).enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                return "";
            }
            String text = "";
            for (String member = json.nextFieldName(); member != null; member = json.nextFieldName()) {
                json.nextToken();
                text = member.equals(name) ? json.getValueAsString("") : text;
                json.skipChildren();
            }
            return json.nextToken() == null ? text : "";
        } catch (IOException notJson) {
            return "";
        }
    }

    /** Writes one object and a line break. */
    public static Body object(Members members) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = FACTORY.createGenerator(bytes)) {
            json.writeStartObject();
            members.write(json);
            json.writeEndObject();
            json.writeRaw('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Body.of(bytes.toByteArray());
    }
}
