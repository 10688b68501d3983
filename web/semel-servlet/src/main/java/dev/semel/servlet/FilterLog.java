package dev.semel.servlet;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The filter's only logger, which is named after the class that users know. */
final class FilterLog {
    static final Logger LOG = LoggerFactory.getLogger("dev.semel.servlet.IdempotencyFilter");

    private FilterLog() {}
}
