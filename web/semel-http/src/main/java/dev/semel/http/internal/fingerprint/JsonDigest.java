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

/**
 * Digests a JSON document, ignoring member order, white space and escapes. A number counts as it is written, and is
 * never converted to a double. No tree is built: an open object holds only one digest for each member.
 */
final class JsonDigest {
    /** The maximum number of members in an object and the objects around it together. */
    static final int MAX_OPEN_MEMBERS = 50_000;

    /** A longer string is taken from the parser in pieces, so that it is not copied again. */
    private static final int MAX_UNITS_AT_ONCE = 4096;

    @SuppressWarnings("ArrayRecordComponent")
    private record Member(String name, byte[] digest) implements Comparable<Member> {
        @Override
        public int compareTo(Member other) {
            return name.compareTo(other.name);
        }
    }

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
            case VALUE_STRING -> addText(digest.number('"'));
            default -> addText(digest.number('='));
        }
    }

    private void addText(Digest digest) throws IOException {
        int length = json.getTextLength();
        digest.number(length);
        if (length <= MAX_UNITS_AT_ONCE) {
            digest.units(json.getTextCharacters(), json.getTextOffset(), length);
        } else {
            json.getText(new DigestWriter(digest));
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
        List<Member> members = new ArrayList<>();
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
            members.add(new Member(name, digestOfValue(depth + 1, inside)));
        }
        openMembers -= members.size();
        members.sort(null);
        digest.number(members.size());
        String previous = null;
        for (Member member : members) {
            if (member.name().equals(previous)) {
                throw new JsonParseException(json, "A name is repeated");
            }
            previous = member.name();
            digest.text(member.name()).bytes(member.digest());
        }
    }

    private static final class DigestWriter extends Writer {
        private final Digest digest;

        DigestWriter(Digest digest) {
            this.digest = digest;
        }

        @Override
        public void write(char[] units, int offset, int length) {
            digest.units(units, offset, length);
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }
}
