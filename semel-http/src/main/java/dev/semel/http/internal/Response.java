package dev.semel.http.internal;

/** A buffered response. */
public record Response(int status, Headers headers, Body body) {}
