/** The contract that every store must pass, and fault injection. */
module dev.semel.testkit {
    requires transitive dev.semel;
    requires transitive org.junit.jupiter.api;
    requires org.assertj.core;
    requires org.awaitility;
    requires org.junit.jupiter.params;

    exports dev.semel.testkit;

    opens dev.semel.testkit.internal.contract to
            org.junit.platform.commons;
    opens dev.semel.testkit to
            org.junit.platform.commons;
}
