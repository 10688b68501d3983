package dev.semel.torture.node;

/** What a request asks a node to do about an order. */
public enum Action {
    CALL,
    CANCEL,
    /** Read the status of a durable order, and run nothing. */
    STATUS
}
