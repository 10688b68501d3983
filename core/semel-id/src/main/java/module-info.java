/** Snowflake IDs, UUIDs and central sequences. */
module dev.semel.id {
    requires transitive dev.semel;
    requires org.slf4j;

    exports dev.semel.id;
}
