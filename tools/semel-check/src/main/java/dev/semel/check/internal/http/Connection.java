package dev.semel.check.internal.http;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * One request on a socket of its own, sent in any number of steps. An ordinary HTTP client cannot hold back a byte or
 * hang up, and may resend. No step throws: the first failure is reported as the response.
 */
final class Connection {
    private final Request request;
    private final byte[] bytes;
    private final Duration timeout;
    private final CompletableFuture<Boolean> timedOut = new CompletableFuture<>();
    private Socket plain = new Socket(Proxy.NO_PROXY);
    private Socket socket = plain;
    private int sent;
    private @Nullable IOException connectFailure;

    /** Connects. The socket is closed at the timeout, which also ends a blocked write or a very slow response. */
    Connection(Request request, Duration timeout, Supplier<SSLSocketFactory> tls) {
        this.request = request;
        this.bytes = request.bytes();
        this.timeout = timeout;
        timedOut.completeOnTimeout(true, timeout.toMillis(), TimeUnit.MILLISECONDS);
        try {
            String host = request.origin().host().replaceAll("[\\[\\]]", "");
            connect(List.of(InetAddress.getAllByName(host)));
            socket = request.origin().secure() ? secured(tls.get(), host) : plain;
        } catch (IOException e) {
            connectFailure = e;
        }
    }

    /** Tries each address in turn, since a server on localhost may listen on either of its addresses. */
    private void connect(List<InetAddress> addresses) throws IOException {
        Socket attempt = plain;
        timedOut.thenRun(() -> close(attempt));
        try {
            attempt.setTcpNoDelay(true);
            attempt.connect(
                    new InetSocketAddress(addresses.get(0), request.origin().port()));
        } catch (IOException e) {
            if (addresses.size() == 1) {
                throw e;
            }
            plain = new Socket(Proxy.NO_PROXY);
            connect(addresses.subList(1, addresses.size()));
        }
    }

    private Socket secured(SSLSocketFactory tls, String host) throws IOException {
        SSLSocket secure =
                (SSLSocket) tls.createSocket(plain, host, request.origin().port(), true);
        SSLParameters parameters = secure.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        secure.setSSLParameters(parameters);
        secure.startHandshake();
        return secure;
    }

    /** Sends what is not sent yet, except for the last {@code heldBack} bytes. */
    Connection sendAllBut(int heldBack) {
        int end = bytes.length - heldBack;
        if (connectFailure == null) {
            try {
                socket.getOutputStream().write(bytes, sent, end - sent);
            } catch (IOException e) {
                // A server may answer and close before it has read everything. Reading the response will show that.
            }
        }
        sent = end;
        return this;
    }

    /** Waits for the response, and closes. */
    Response response() {
        try {
            return connectFailure == null
                    ? ResponseReader.read(socket.getInputStream(), request.method())
                    : none(connectFailure);
        } catch (IOException e) {
            return none(e);
        } finally {
            timedOut.complete(false);
        }
    }

    /** Closes without reading: with a reset, or else in the orderly way that lets what was sent arrive. */
    Response hangUp(boolean reset) {
        try {
            if (reset) {
                plain.setSoLinger(true, 0);
            } else {
                socket.shutdownOutput();
            }
        } catch (IOException e) {
            // The server hung up first, or was never reached.
        }
        Response response = connectFailure == null ? Response.none("hung up") : none(connectFailure);
        timedOut.complete(false);
        return response;
    }

    private Response none(IOException cause) {
        if (timedOut.getNow(false)) {
            return Response.none("timed out after " + timeout.toMillis() + " ms");
        }
        return Response.none(
                cause instanceof UnknownHostException
                        ? "the host is unknown"
                        : Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
    }

    private static void close(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            // The socket is no longer needed, so the failure does not matter.
        }
    }
}
