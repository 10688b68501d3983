package dev.semel.redis.internal.routing;

import io.lettuce.core.RedisURI;

/** Where a server listens: a host and port, or the path of a Unix socket and port 0. It is safe to print. */
public record Address(String host, int port) {

    public static Address of(RedisURI uri) {
        return uri.getSocket() != null ? new Address(uri.getSocket(), 0) : new Address(uri.getHost(), uri.getPort());
    }

    /** Returns an address that this server reported. A server that does not know its host leaves the host out. */
    public Address named(String namedHost, int namedPort) {
        return new Address(namedHost.isEmpty() || namedHost.equals("?") ? host : namedHost, namedPort);
    }

    /** Returns the address of a server that is connected to this one. Loopback means this server's machine. */
    public Address peer(String peerHost, int peerPort) {
        boolean sameMachine = port != 0 && (peerHost.equals("127.0.0.1") || peerHost.equals("::1"));
        return new Address(sameMachine ? host : peerHost, peerPort);
    }

    public boolean isIpAddress() {
        return host.contains(":") || host.matches("[\\d.]+");
    }

    @Override
    public String toString() {
        return port == 0 ? host : host + ":" + port;
    }
}
