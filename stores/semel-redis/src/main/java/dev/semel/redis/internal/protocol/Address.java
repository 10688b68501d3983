package dev.semel.redis.internal.protocol;

import io.lettuce.core.RedisURI;

/** Where a server listens: a host and port, or the path of a Unix socket and port 0. It is safe to print. */
public record Address(String host, int port) {

    public static Address of(RedisURI uri) {
        return uri.getSocket() != null ? new Address(uri.getSocket(), 0) : new Address(uri.getHost(), uri.getPort());
    }

    /** An address that this server named. One that does not know its own host leaves it out. */
    public Address named(String namedHost, int namedPort) {
        return new Address(namedHost.isEmpty() || namedHost.equals("?") ? host : namedHost, namedPort);
    }

    /** The address of a server that is connected to this one. Its loopback is this server's machine, not Semel's. */
    public Address peer(String peerHost, int peerPort) {
        boolean beside = port != 0 && (peerHost.equals("127.0.0.1") || peerHost.equals("::1"));
        return new Address(beside ? host : peerHost, peerPort);
    }

    public boolean isIpAddress() {
        return host.contains(":") || host.matches("[\\d.]+");
    }

    @Override
    public String toString() {
        return port == 0 ? host : host + ":" + port;
    }
}
