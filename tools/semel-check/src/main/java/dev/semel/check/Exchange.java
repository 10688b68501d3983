package dev.semel.check;

import java.time.Duration;

/**
 * A request and its answer.
 *
 * @param label the request's part in the story, such as "The retry"
 * @param took how long the server took to answer, or zero if that was not timed
 */
record Exchange(String label, Request request, Answer answer, Duration took) {
    boolean succeeded() {
        return answer.isSuccess();
    }

    /** To begin a sentence: "The retry got 409". */
    String outcome() {
        return label + " got " + answer.summary();
    }
}
