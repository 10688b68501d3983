package dev.semel.spring.internal.value;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads a tree of either Jackson as maps, lists and scalars. Both print their trees as JSON. */
public final class JsonTrees {
    private static final ObjectReader EXACT =
            new ObjectMapper().readerFor(Object.class).with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private JsonTrees() {}

    public static @Nullable Object read(Object tree) {
        try {
            String json = tree.toString();
            return json.isEmpty() ? null : EXACT.readValue(json);
        } catch (IOException | RuntimeException e) {
            throw new IncomparableException("a JSON tree that cannot be read", e);
        }
    }
}
