/** The store for Redis and Valkey. */
module dev.semel.redis {
    requires transitive dev.semel;
    requires transitive lettuce.core;
    requires org.slf4j;

    exports dev.semel.redis;
}
