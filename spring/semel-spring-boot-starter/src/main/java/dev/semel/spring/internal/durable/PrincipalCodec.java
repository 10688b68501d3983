package dev.semel.spring.internal.durable;

import dev.semel.Codec;
import dev.semel.spring.internal.context.SavedPrincipal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.security.Principal;
import java.util.ArrayList;
import java.util.List;

/** Stores an argument that is a principal as its {@link SavedPrincipal}. The format is part of {@link ArgumentsCodec}'s. */
final class PrincipalCodec implements Codec<Object> {

    @Override
    public byte[] encode(Object value) throws IOException {
        SavedPrincipal principal = SavedPrincipal.of((Principal) value);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeBoolean(principal.authenticated());
        out.writeUTF(principal.name());
        for (String authority : principal.authorities()) {
            out.writeUTF(authority);
        }
        return bytes.toByteArray();
    }

    @Override
    public Object decode(byte[] bytes) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        boolean authenticated = in.readBoolean();
        String name = in.readUTF();
        List<String> authorities = new ArrayList<>();
        while (in.available() > 0) {
            authorities.add(in.readUTF());
        }
        return new SavedPrincipal(name, List.copyOf(authorities), authenticated).restore();
    }
}
