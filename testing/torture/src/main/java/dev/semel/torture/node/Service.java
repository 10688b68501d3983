package dev.semel.torture.node;

/** What a node does with the orders that come over its {@link ControlConnection}. */
interface Service {

    /** Starts on a request, and answers it later. It must not block. */
    void accept(Request request);
}
