package dev.semel.spring.internal.advice;

import dev.semel.spring.Idempotent;

/** A sound bean, unless its class file lacks parameter names. */
public class Unnamed {
    @Idempotent(name = "place", key = "'order:' + #id")
    public void place(String id) {}
}
