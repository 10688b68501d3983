/** The contracts that every store and every HTTP adapter must pass, and fault injection. */
module dev.semel.testkit {
    requires transitive dev.semel;
    requires transitive org.junit.jupiter.api;
    requires java.net.http;
    requires jdk.httpserver;
    requires org.assertj.core;
    requires org.awaitility;
    requires org.junit.jupiter.params;

    exports dev.semel.testkit;
    exports dev.semel.testkit.http;

    opens dev.semel.testkit to
            org.junit.platform.commons;
    opens dev.semel.testkit.http to
            org.junit.platform.commons;
}
