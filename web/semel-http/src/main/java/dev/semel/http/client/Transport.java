package dev.semel.http.client;

import dev.semel.internal.Causes;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** One try through the JDK's client, bounded in time and in memory. */
final class Transport {
    /** The result of a try: a reply, an error, or both if the reply was cut off after its headers. */
    record TryResult(@Nullable Reply reply, @Nullable Throwable error) {
        boolean brokeOff() {
            return reply != null && error != null;
        }

        /** Returns whether the error proves that no byte of the request was sent. */
        boolean notSent() {
            return error instanceof ConnectException
                    || error instanceof HttpConnectTimeoutException
                    || untrustedServer();
        }

        boolean untrustedServer() {
            return error instanceof SSLHandshakeException
                    && Causes.chain(error).anyMatch(CertificateException.class::isInstance);
        }
    }

    private final HttpClient http;
    private final int maxReplyBytes;

    Transport(HttpClient http, int maxReplyBytes) {
        this.http = Objects.requireNonNull(http, "http");
        this.maxReplyBytes = maxReplyBytes;
    }

    /** Returns whether the JDK is set to resend all methods by itself. Then one try may be several requests. */
    static boolean jdkResendsWrites() {
        String setting = System.getProperty("jdk.httpclient.enableAllMethodRetry");
        return setting != null && (setting.isEmpty() || Boolean.parseBoolean(setting));
    }

    TryResult send(HttpRequest request, Duration timeout) throws InterruptedException {
        AtomicReference<HttpResponse.@Nullable ResponseInfo> head = new AtomicReference<>();
        Future<HttpResponse<Optional<byte[]>>> response = http.sendAsync(withoutTimeout(request), received -> {
            head.set(received);
            return new BoundedBodySubscriber(maxReplyBytes);
        });
        byte[] body = null;
        Throwable error = null;
        try {
            body = response.get(timeout.toNanos(), TimeUnit.NANOSECONDS).body().orElse(null);
        } catch (TimeoutException e) {
            error = new HttpTimeoutException("No complete answer within " + timeout.toMillis() + " ms");
        } catch (ExecutionException e) {
            error = Causes.causeOrSelf(e);
        } catch (RuntimeException e) {
            error = e;
        } finally {
            response.cancel(true);
        }
        HttpResponse.ResponseInfo received = head.get();
        return new TryResult(received == null ? null : Reply.received(received, body), error);
    }

    /**
     * Removes the timeout, which this class enforces itself. The JDK's timer stops at the headers, and it may wrongly
     * report a connect timeout, which would count as proof that nothing was sent.
     */
    private static HttpRequest withoutTimeout(HttpRequest request) {
        if (request.timeout().isEmpty()) {
            return request;
        }
        HttpRequest.Builder copy = HttpRequest.newBuilder(request.uri())
                .method(request.method(), request.bodyPublisher().orElse(HttpRequest.BodyPublishers.noBody()))
                .expectContinue(request.expectContinue());
        request.version().ifPresent(copy::version);
        request.headers().map().forEach((name, values) -> values.forEach(value -> copy.header(name, value)));
        return copy.build();
    }
}
