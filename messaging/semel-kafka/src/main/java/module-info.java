/** One effect per Kafka event, from the producer's database to the consumer's. */
module dev.semel.kafka {
    requires transitive dev.semel;
    requires transitive dev.semel.jdbc;
    requires transitive kafka.clients;
    requires dev.semel.id;
    requires org.slf4j;

    exports dev.semel.kafka;
    exports dev.semel.kafka.internal to
            dev.semel.spring;
    exports dev.semel.kafka.internal.consumer to
            dev.semel.spring;
}
