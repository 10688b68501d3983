/** Requires each module that the pom names, so that all must resolve together on the module path. */
module com.example {
    requires dev.semel.gateway;
    requires dev.semel.http;
    requires dev.semel.id;
    requires dev.semel.jdbc;
    requires dev.semel.kafka;
    requires dev.semel.micrometer;
    requires dev.semel.redis;
}
