package dev.semel.check.internal.http;

import java.time.Duration;

/**
 * A request and its answer.
 *
 * @param label the request's part in the story, such as "The retry"
 * @param took how long the server took to answer, or zero if that was not timed
 */
public record Exchange(String label, Request request, Response answer, Duration took) {
    public boolean succeeded() {
        return answer.isSuccess();
    }

    /** To begin a sentence: "The retry got 409". */
    public String outcome() {
        return label + " got " + answer.summary();
    }
}
