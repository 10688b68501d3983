package dev.semel.http.internal.fingerprint;

import dev.semel.http.internal.message.Digest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Digests the fields of a query or a form. The order of different names does not count, but the order of one name's
 * values does. So does the order within a list such as {@code row[][id]} and {@code row[][qty]}, because servers build
 * rows from it.
 */
final class FieldDigests {
    private final List<Map.Entry<String, byte[]>> fields = new ArrayList<>();

    /** Adds a field by a digest that covers both its name and its value. */
    void add(String name, byte[] digest) {
        int list = name.indexOf("[]");
        fields.add(Map.entry(list < 0 ? name : name.substring(0, list), digest));
    }

    int size() {
        return fields.size();
    }

    void addTo(Digest digest) {
        fields.sort(Map.Entry.comparingByKey());
        digest.number(fields.size());
        fields.forEach(field -> digest.bytes(field.getValue()));
    }
}
