package dev.semel.servlet.internal.exchange;

import dev.semel.Attempt;
import dev.semel.http.internal.recording.HandlerReport;
import jakarta.servlet.ServletRequest;
import java.sql.Connection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the filter and the handler of one protected request share. It is an attribute of that request.
 *
 * @param attempt null on a transactional path
 * @param connection null on a leased path
 */
public record HandlerContext(
        String key,
        RouteOptions options,
        @Nullable Attempt attempt,
        @Nullable Connection connection,
        HandlerReport report) {
    static final String ATTRIBUTE = HandlerContext.class.getName();

    /** Is set instead while a replay check examines a retry. */
    public static final String REPLAY_ATTRIBUTE = ATTRIBUTE + ".replay";

    public static Optional<HandlerContext> of(ServletRequest request) {
        return Optional.ofNullable((HandlerContext) request.getAttribute(ATTRIBUTE));
    }
}
