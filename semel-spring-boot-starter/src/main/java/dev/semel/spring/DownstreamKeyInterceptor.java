package dev.semel.spring;

import dev.semel.Attempt;
import dev.semel.http.internal.Headers;
import dev.semel.spring.internal.method.CallScope;
import dev.semel.spring.internal.method.DownstreamKey;
import dev.semel.spring.internal.web.RequestKey;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.web.context.request.RequestContextHolder;

/**
 * Sends the current attempt's {@linkplain Attempt#downstreamKey() downstream key} with each POST, PATCH, PUT and DELETE
 * of a {@code RestClient} or {@code RestTemplate}. The attempt is that of the running {@link Idempotent} method or step,
 * or else of the request that the filter protects. A request that has the header already, or is made outside any
 * attempt, goes unchanged.
 *
 * <p>One key stands for one effect. An attempt may repeat its request, but a different request to the same host is
 * refused with {@link IllegalStateException} before it is sent, because that host could take it for a repeat. So is
 * one from transactional work, which has no key and would send it again after a rollback.
 */
public final class DownstreamKeyInterceptor implements ClientHttpRequestInterceptor {
    private static final Set<HttpMethod> UNSAFE =
            Set.of(HttpMethod.POST, HttpMethod.PATCH, HttpMethod.PUT, HttpMethod.DELETE);

    private final String header;

    /** Uses the header {@code Idempotency-Key}. */
    public DownstreamKeyInterceptor() {
        this("Idempotency-Key");
    }

    /** Uses another header, such as {@code PayPal-Request-Id}. */
    public DownstreamKeyInterceptor(String header) {
        if (!Headers.isName(header)) {
            throw new IllegalArgumentException("The header must be a name alone, such as Idempotency-Key");
        }
        this.header = header;
    }

    @Override
    public ClientHttpResponse intercept(HttpRequest request, byte[] body, ClientHttpRequestExecution execution)
            throws IOException {
        DownstreamKey key = currentKey();
        if (key != null
                && UNSAFE.contains(request.getMethod())
                && request.getHeaders().getFirst(header) == null) {
            URI uri = request.getURI();
            String value = key.spendOn(
                            uri.getHost() + ":" + uri.getPort(),
                            List.of(request.getMethod().name(), uri, body))
                    .orElseThrow(() -> new IllegalStateException("This attempt has sent its downstream key to "
                            + uri.getHost() + " with another request, so this " + request.getMethod() + " was not sent."
                            + " Give each request a step of its own, or set " + header + " yourself"));
            request.getHeaders().set(header, value);
        }
        return execution.execute(request, body);
    }

    private static @Nullable DownstreamKey currentKey() {
        DownstreamKey ofMethod = CallScope.current().downstreamKey();
        return ofMethod == null && RequestContextHolder.getRequestAttributes() != null
                ? RequestKey.current()
                : ofMethod;
    }
}
