package dev.semel.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Call;

/** What a client asks for. */
record Order(String key, String payload, String credential) {
    static Order usual(String key) {
        return new Order(key, "tea", "alice");
    }

    Call call() {
        return Call.of(key).payload(payload).credential(credential.getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return key + " (" + payload + " for " + credential + ")";
    }
}
