package dev.semel.servlet.internal.container;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The filter's only logger, which is named after the class that users know. */
public final class FilterLog {
    public static final Logger LOG = LoggerFactory.getLogger("dev.semel.servlet.IdempotencyFilter");

    private FilterLog() {}
}
