package dev.semel.spring.internal.result;

import dev.semel.Codec;
import dev.semel.http.internal.message.Headers;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.http.ResponseEntity;

/** Stores a {@link ResponseEntity}: a version, the status, the headers that belong in a replay, and the body if any. */
record ResponseEntityCodec(Codec<Object> bodies) implements Codec<Object> {
    private static final int VERSION = 1;

    @Override
    public byte[] encode(Object value) throws Exception {
        ResponseEntity<?> entity = (ResponseEntity<?>) value;
        List<Map.Entry<String, String>> all = new ArrayList<>();
        entity.getHeaders().forEach((name, values) -> values.forEach(one -> all.add(Map.entry(name, one))));
        List<Map.Entry<String, String>> kept =
                Headers.of(all).without("Set-Cookie", "Date", "Content-Length").fields();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeByte(VERSION);
        out.writeShort(entity.getStatusCode().value());
        out.writeInt(kept.size());
        for (Map.Entry<String, String> header : kept) {
            out.writeUTF(header.getKey());
            out.writeUTF(header.getValue());
        }
        Object body = entity.getBody();
        out.writeBoolean(body != null);
        if (body != null) {
            out.write(bodies.encode(body));
        }
        return bytes.toByteArray();
    }

    @Override
    public Object decode(byte[] bytes) throws Exception {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        if (in.readByte() != VERSION) {
            throw new IOException("The result is not a ResponseEntity that this version of Semel can read");
        }
        ResponseEntity.BodyBuilder entity = ResponseEntity.status(in.readShort());
        for (int left = in.readInt(); left > 0; left--) {
            entity.header(in.readUTF(), in.readUTF());
        }
        return in.readBoolean() ? entity.body(bodies.decode(in.readAllBytes())) : entity.build();
    }
}
