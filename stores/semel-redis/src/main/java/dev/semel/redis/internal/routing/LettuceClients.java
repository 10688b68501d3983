package dev.semel.redis.internal.routing;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.internal.Causes;
import dev.semel.redis.internal.protocol.Failures;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/**
 * Lettuce's clients, which open the sockets.
 *
 * <p>A cluster or a Sentinel names servers by IP address, while their certificates have host names. Such a server must
 * show a certificate for its address or for a host name that the user gave. The JDK accepts either the address or the
 * name that the handshake asks for, and Lettuce takes that name from a client's options, so each name has a client.
 */
public final class LettuceClients {
    private final List<Address> seeds;
    private final RedisClient plain;
    private final List<RedisClient> named = new ArrayList<>();

    public LettuceClients(List<Address> seeds, ClientOptions given, @Nullable ClientResources resources) {
        this.seeds = seeds;
        // Lettuce's own reconnection would resend commands, and send buffered ones after their callers gave up.
        ClientOptions options = given.mutate()
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
                .protocolVersion(ProtocolVersion.RESP2)
                .build();
        plain = resources == null ? RedisClient.create() : RedisClient.create(resources);
        plain.setOptions(options);
        seeds.stream()
                .filter(seed -> seed.port() != 0 && !seed.isIpAddress())
                .map(Address::host)
                .distinct()
                .flatMap(LettuceClients::serverName)
                .forEach(name -> {
                    RedisClient client = RedisClient.create(plain.getResources());
                    client.setOptions(options.mutate()
                            .sslOptions(askingFor(name, options.getSslOptions()))
                            .build());
                    named.add(client);
                });
    }

    CompletableFuture<StatefulRedisConnection<byte[], byte[]>> connect(RedisURI uri) {
        Address address = Address.of(uri);
        boolean announced = uri.isSsl() && address.isIpAddress() && !seeds.contains(address);
        return announced && !named.isEmpty() ? connectByName(0, uri) : connect(plain, uri, 3);
    }

    /** Waits only briefly for the threads to end, because the caller may be one of them. */
    void close() {
        CompletableFuture.allOf(named.stream()
                        .map(client -> client.shutdownAsync(0, 2, SECONDS))
                        .toArray(CompletableFuture<?>[]::new))
                .exceptionally(failure -> null)
                .thenCompose(done -> plain.shutdownAsync(0, 2, SECONDS))
                .exceptionally(failure -> null)
                .completeOnTimeout(null, 2, SECONDS)
                .join();
    }

    private CompletableFuture<StatefulRedisConnection<byte[], byte[]>> connectByName(int index, RedisURI uri) {
        return connect(named.get(index), uri, 3).exceptionallyCompose(failure -> {
            if (!(Causes.root(failure) instanceof CertificateException)) {
                return CompletableFuture.failedFuture(failure);
            }
            return index + 1 < named.size()
                    ? connectByName(index + 1, uri)
                    : CompletableFuture.failedFuture(new CertificateException(Failures.describe(failure)
                            + ". Its certificate must name its address or one of " + seeds
                            + ". Add its host name to those, or have the servers announce host names."));
        });
    }

    /** When a server refuses the handshake very quickly, Lettuce loses the reason. Another try brings it back. */
    private static CompletableFuture<StatefulRedisConnection<byte[], byte[]>> connect(
            RedisClient client, RedisURI uri, int tries) {
        return CompletableFuture.completedFuture(uri)
                .thenCompose(target -> client.connectAsync(ByteArrayCodec.INSTANCE, target))
                .exceptionallyCompose(
                        failure -> tries > 1 && Failures.describe(failure).contains("RedisHandshakeHandler")
                                ? connect(client, uri, tries - 1)
                                : CompletableFuture.failedFuture(failure));
    }

    private static SslOptions askingFor(SNIHostName name, SslOptions options) {
        return options.mutate()
                .sslParameters(() -> {
                    SSLParameters parameters = options.createSSLParameters();
                    parameters.setServerNames(List.of(name));
                    return parameters;
                })
                .build();
    }

    private static Stream<SNIHostName> serverName(String host) {
        try {
            return Stream.of(new SNIHostName(host));
        } catch (IllegalArgumentException notValidInACertificate) {
            return Stream.empty();
        }
    }
}
