/** A reverse proxy that makes retried requests to any HTTP service take effect once. */
module dev.semel.gateway {
    requires transitive dev.semel.http;
    requires io.netty.buffer;
    requires io.netty.codec;
    requires io.netty.codec.http;
    requires io.netty.common;
    requires io.netty.transport;
    requires io.vertx.core;
    requires dev.semel.micrometer;
    requires micrometer.registry.prometheus;
    requires org.slf4j;

    exports dev.semel.gateway;
    exports dev.semel.gateway.internal.config to
            dev.semel.cli;
}
