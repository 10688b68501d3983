package dev.semel.gateway.internal;

import dev.semel.gateway.Gateway;
import dev.semel.http.internal.message.Request;
import dev.semel.internal.Causes;
import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The gateway's log. A line has the method and the path, and never a query, a header's value or a body. */
public final class GatewayLog {
    public static final Logger LOG = LoggerFactory.getLogger(Gateway.class);

    private static final int MAX_LENGTH = 300;

    private GatewayLog() {}

    public static void debug(Request request, String event) {
        if (LOG.isDebugEnabled()) {
            LOG.debug("{}: {}", escape(request.toString()), escape(event));
        }
    }

    /**
     * Returns only the class name, for a failure on an open connection: its message may quote what the peer sent. An
     * {@link OutOfMemoryError} is also logged in full, because it affects the whole process.
     */
    public static String kindOf(Throwable failure) {
        if (failure instanceof OutOfMemoryError) {
            LOG.error("The gateway ran out of memory", failure);
        }
        return failure.getClass().getSimpleName();
    }

    /** Returns the message of a failure to connect or listen, which names only addresses and certificates. */
    public static String reasonFor(Throwable failure) {
        Throwable root = Causes.root(failure);
        String message = root.getMessage();
        return message == null ? kindOf(root) : message;
    }

    /** Returns printable ASCII on one line, so that a client can neither forge a line nor control a terminal. */
    public static String escape(String text) {
        StringBuilder line = new StringBuilder();
        text.chars().limit(MAX_LENGTH).forEach(c -> {
            boolean plain = c >= ' ' && c <= '~' && c != '\\';
            line.append(plain ? Character.toString(c) : String.format(Locale.ROOT, "\\u%04x", c));
        });
        return text.length() > MAX_LENGTH ? line + "..." : line.toString();
    }
}
