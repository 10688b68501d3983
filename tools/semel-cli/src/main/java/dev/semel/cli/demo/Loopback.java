package dev.semel.cli.demo;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;

/** The loopback addresses of the demo's own servers, which other machines cannot reach. */
final class Loopback {
    private Loopback() {}

    static InetSocketAddress anyPort() {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    }

    static URI url(int port) {
        String host = InetAddress.getLoopbackAddress().getHostAddress();
        return URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port);
    }
}
