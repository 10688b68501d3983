/** Tests any HTTP API's idempotency from outside. */
module dev.semel.check {
    requires transitive org.jspecify;
    requires com.fasterxml.jackson.core;
    requires java.xml;

    exports dev.semel.check;
}
