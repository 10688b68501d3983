package dev.semel.http.internal.fingerprint;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.semel.http.internal.message.ByteSource;
import dev.semel.http.internal.message.Digest;
import dev.semel.http.internal.message.Json;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Digests a JSON document, ignoring member order, white space and escapes. A number counts as it is written, and is
 * never converted to a double. No tree is built: an open object holds only one digest for each member.
 */
final class JsonDigest {
    /** The maximum number of members in an object and the objects around it together. */
    static final int MAX_OPEN_MEMBERS = 50_000;

    private final JsonParser json;
    private final List<Digest> digestByDepth = new ArrayList<>();
    private int openMembers;

    private JsonDigest(JsonParser json) {
        this.json = json;
    }

    /** Returns the digest, or empty unless the body is one document, within the limits, with no repeated name. */
    static Optional<byte[]> of(ByteSource body, IgnoredMembers ignored) {
        try (JsonParser json = Json.parser(body)) {
            if (json.nextToken() == null) {
                return Optional.empty();
            }
            byte[] digest = new JsonDigest(json).digestOfValue(0, ignored);
            return json.nextToken() == null ? Optional.of(digest) : Optional.empty();
        } catch (IOException notComparable) {
            return Optional.empty();
        }
    }

    private byte[] digestOfValue(int depth, IgnoredMembers ignored) throws IOException {
        if (depth == digestByDepth.size()) {
            digestByDepth.add(new Digest());
        }
        Digest digest = digestByDepth.get(depth);
        addValue(digest, depth, ignored);
        return digest.finish();
    }

    private void addValue(Digest digest, int depth, IgnoredMembers ignored) throws IOException {
        switch (json.currentToken()) {
            case START_OBJECT -> addMembers(digest.number('{'), depth, ignored);
            case START_ARRAY -> addElements(digest.number('['), depth, ignored);
            case VALUE_STRING ->
                json.getText(new DigestWriter(digest.number('"').number(json.getTextLength())));
            default -> digest.number('=').text(json.getText());
        }
    }

    private void addElements(Digest digest, int depth, IgnoredMembers ignored) throws IOException {
        for (int index = 0; json.nextToken() != JsonToken.END_ARRAY; index++) {
            IgnoredMembers inside = ignored.inElement(index);
            if (inside.isAll()) {
                json.skipChildren();
            } else {
                addValue(digest, depth, inside);
            }
        }
        digest.number(']');
    }

    private void addMembers(Digest digest, int depth, IgnoredMembers ignored) throws IOException {
        SortedMap<String, byte[]> members = new TreeMap<>();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            json.nextToken();
            IgnoredMembers inside = ignored.inMember(name);
            if (inside.isAll()) {
                json.skipChildren();
                continue;
            }
            if (++openMembers > MAX_OPEN_MEMBERS) {
                throw new JsonParseException(json, "Too many members");
            }
            if (members.put(name, digestOfValue(depth + 1, inside)) != null) {
                throw new JsonParseException(json, "A name is repeated");
            }
        }
        openMembers -= members.size();
        digest.number(members.size());
        members.forEach((name, value) -> digest.text(name).bytes(value));
    }

    /** Takes a string from the parser's own buffers, so that a huge one is not copied again. */
    private static final class DigestWriter extends Writer {
        private final Digest digest;

        DigestWriter(Digest digest) {
            this.digest = digest;
        }

        @Override
        public void write(char[] units, int offset, int length) {
            for (int i = offset; i < offset + length; i++) {
                digest.unit(units[i]);
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }
}
