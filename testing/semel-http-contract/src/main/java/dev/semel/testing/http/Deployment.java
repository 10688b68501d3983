package dev.semel.testing.http;

import java.net.URI;
import java.util.List;

/** A handler that is running behind Semel. */
public final class Deployment {
    private final URI url;
    private final List<AutoCloseable> parts;

    private Deployment(URI url, List<AutoCloseable> parts) {
        this.url = url;
        this.parts = parts;
    }

    /**
     * Returns a deployment that takes plain HTTP at this address.
     *
     * @param parts what to close after the test, in this order
     */
    public static Deployment at(URI url, AutoCloseable... parts) {
        return new Deployment(url, List.of(parts));
    }

    URI url() {
        return url;
    }

    List<AutoCloseable> parts() {
        return parts;
    }
}
