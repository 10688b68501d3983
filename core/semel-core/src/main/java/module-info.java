/** Makes a retried operation take effect once. */
module dev.semel {
    requires transitive java.sql;
    requires transitive org.jspecify;
    requires org.slf4j;

    exports dev.semel;
    exports dev.semel.store;
    exports dev.semel.internal to
            dev.semel.cli,
            dev.semel.gateway,
            dev.semel.http,
            dev.semel.id,
            dev.semel.jdbc,
            dev.semel.kafka,
            dev.semel.micrometer,
            dev.semel.redis,
            dev.semel.servlet,
            dev.semel.spring,
            dev.semel.testkit;
    exports dev.semel.internal.record to
            dev.semel.jdbc;
    exports dev.semel.internal.admin to
            dev.semel.cli,
            dev.semel.gateway,
            dev.semel.http;

    uses dev.semel.internal.VendorErrors;
}
