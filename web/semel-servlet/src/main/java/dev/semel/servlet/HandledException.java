package dev.semel.servlet;

import dev.semel.http.HttpRules;
import jakarta.servlet.http.HttpServletResponse;

/**
 * An exception that the application has turned into a response. Its status says what kind of exception it was, and not
 * how far the handler had come.
 */
record HandledException(Throwable thrown, boolean handlerRan) {

    /** Whether a response with this status leaves open what the request did. */
    boolean leavesDoubt(int status, HttpRules rules) {
        boolean declines =
                rules.declinedStatuses().contains(status) || status == HttpServletResponse.SC_SERVICE_UNAVAILABLE;
        return declines ? handlerRan : status >= 500 || rules.doubtfulStatuses().contains(status);
    }

    /** The cause to store. It leaves out the exception's message, which may hold a secret. */
    String cause(int status) {
        return "the request threw " + thrown.getClass().getName() + ", which was answered with " + status;
    }
}
