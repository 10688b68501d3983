package dev.semel.check.internal.http;

import java.time.Duration;

/**
 * A request and its response.
 *
 * @param label what a report calls the request, such as "The retry"
 * @param took how long the server took to answer, or zero if that was not timed
 */
public record Exchange(String label, Request request, Response response, Duration took) {
    public boolean succeeded() {
        return response.isSuccess();
    }

    public int status() {
        return response.status();
    }

    /** Returns the start of a sentence, such as "The retry got 409". */
    public String outcome() {
        return label + " got " + response.summary();
    }
}
