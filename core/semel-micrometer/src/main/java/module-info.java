/** Semel's meters, for any Micrometer registry. */
module dev.semel.micrometer {
    requires transitive dev.semel;
    requires transitive micrometer.core;

    exports dev.semel.micrometer;
}
