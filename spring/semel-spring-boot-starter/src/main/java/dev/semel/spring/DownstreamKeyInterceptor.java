package dev.semel.spring;

import dev.semel.Attempt;
import dev.semel.http.internal.message.Headers;
import dev.semel.spring.internal.context.DownstreamKey;
import java.io.IOException;
import java.net.URI;
import java.util.Set;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;

/**
 * Adds the current attempt's {@linkplain Attempt#downstreamKey() downstream key} to each POST, PATCH, PUT and DELETE of
 * a {@code RestClient} or {@code RestTemplate}. The attempt is that of the running {@link Idempotent} method or step,
 * or else of the request that the filter protects. A request that already has the header is sent unchanged.
 *
 * <p>Outside any attempt, a web request, a listener, a scheduled job, a resolver and the main thread send their
 * requests without a key. Any other thread may be running a task for an attempt, so its requests are refused, unless
 * the task runs on {@link CurrentCall#carryTo}.
 *
 * <p>One key stands for one effect. An attempt may repeat its request. A different request to the same host is refused,
 * because that host could treat it as a repeat. A request from transactional work is refused too, because that work has
 * no key and would send it again after a rollback. A refused request is not sent, and throws {@link
 * IllegalStateException}.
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
        if (UNSAFE.contains(request.getMethod()) && request.getHeaders().getFirst(header) == null) {
            addKey(request, body);
        }
        return execution.execute(request, body);
    }

    private void addKey(HttpRequest request, byte[] body) {
        DownstreamKey key = DownstreamKey.current();
        if (key != null) {
            URI uri = request.getURI();
            String value = key.useFor(request.getMethod().name(), uri, body)
                    .orElseThrow(() -> new IllegalStateException("This attempt has sent its downstream key to "
                            + uri.getHost() + " with another request, so this " + request.getMethod() + " was not sent."
                            + " Give each request a step of its own, or set " + header + " yourself"));
            request.getHeaders().set(header, value);
        } else if (DownstreamKey.mayBeLost()) {
            throw new IllegalStateException("This " + request.getMethod() + " was not sent: it comes from a task on"
                    + " another thread, where the downstream key of its call is not known. Run the task on"
                    + " CurrentCall.carryTo(executor), or set " + header + " yourself");
        }
    }
}
