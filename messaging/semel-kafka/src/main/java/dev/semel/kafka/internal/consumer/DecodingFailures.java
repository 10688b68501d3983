package dev.semel.kafka.internal.consumer;

import dev.semel.internal.Causes;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.RetriableException;

/**
 * Distinguishes a record that cannot be decoded from an outage of the schema registry. Deserializers wrap both in the
 * same exception, so the causes decide. An {@link IOException} alone proves nothing, because parsers throw it too.
 */
public final class DecodingFailures {
    private static final List<Class<? extends Exception>> OUTAGES = List.of(
            RetriableException.class,
            AuthenticationException.class,
            AuthorizationException.class,
            InvalidConfigurationException.class,
            SocketException.class,
            UnknownHostException.class,
            InterruptedIOException.class,
            ClosedChannelException.class,
            SSLException.class,
            TimeoutException.class);

    private static final List<String> HTTP_CLIENTS = List.of(
            "sun.net.www.", "jdk.internal.net.http.", "org.apache.hc.", "org.apache.http.", "okhttp3.", "io.netty.");

    /** The methods that return the HTTP status in the exceptions of registry clients. */
    private static final List<String> STATUS_GETTERS =
            List.of("getStatus", "getStatusCode", "getResponseStatusCode", "statusCode");

    private static final Set<Integer> CLIENT_REJECTED_STATUSES = Set.of(401, 403, 407, 408, 429);

    private DecodingFailures() {}

    /** Returns whether a deserializer failed because of an outage, so that the record should wait. */
    public static boolean isOutage(Throwable thrown) {
        return Causes.chain(thrown)
                .anyMatch(cause -> OUTAGES.stream().anyMatch(type -> type.isInstance(cause))
                        || isFromHttpClient(cause)
                        || STATUS_GETTERS.stream().anyMatch(getter -> hasOutageStatus(cause, getter)));
    }

    /** Excludes a missing file, which is how the JDK's older client reports a 404. */
    private static boolean isFromHttpClient(Throwable cause) {
        return cause instanceof IOException
                && !(cause instanceof FileNotFoundException)
                && Stream.of(cause.getStackTrace())
                        .anyMatch(frame -> HTTP_CLIENTS.stream().anyMatch(frame.getClassName()::startsWith));
    }

    private static boolean hasOutageStatus(Throwable cause, String getter) {
        try {
            return cause.getClass().getMethod(getter).invoke(cause) instanceof Integer status
                    && (status / 100 == 5 || CLIENT_REJECTED_STATUSES.contains(status));
        } catch (ReflectiveOperationException noSuchGetter) {
            return false;
        }
    }
}
