package dev.semel.check.internal.checks;

import dev.semel.check.internal.http.Header;
import dev.semel.check.internal.http.Request;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import javax.net.ssl.SSLSocketFactory;

/**
 * What a run is to do.
 *
 * @param request without its key
 * @param givenKey the key that the user's request carried, if it did
 * @param changed the request with another body, if one was given or could be made
 * @param otherUser the request with a second user's credentials
 * @param effects the request that reads the count of effects
 */
public record Plan(
        Request request,
        String keyHeader,
        Optional<String> givenKey,
        Optional<Request> changed,
        Optional<Request> otherUser,
        Optional<Request> effects,
        Duration effectsLag,
        int rounds,
        int racers,
        Duration timeout,
        Supplier<SSLSocketFactory> tls) {

    /** What a method promises, and so which checks apply. */
    enum Kind {
        SAFE,
        IDEMPOTENT,
        KEYED
    }

    Kind kind() {
        return switch (request.method()) {
            case "GET", "HEAD", "OPTIONS" -> Kind.SAFE;
            case "PUT", "DELETE" -> Kind.IDEMPOTENT;
            default -> Kind.KEYED;
        };
    }

    /** Returns the header for a new key, in quotes if the user's key was. */
    List<Header> freshKey() {
        String quote = givenKey.orElse("").startsWith("\"") ? "\"" : "";
        return List.of(new Header(keyHeader, quote + UUID.randomUUID() + quote));
    }

    Request withFreshKey() {
        return request.with(freshKey());
    }
}
