package dev.semel.testing.http;

/** The application behind Semel in a test. It may block, and several threads call it at once. */
@FunctionalInterface
public interface Handler {

    /** Answers a request. An exception must reach the server as an unhandled one. */
    Reply handle(ReceivedRequest request) throws Exception;
}
