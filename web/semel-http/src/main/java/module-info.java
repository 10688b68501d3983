/** The HTTP rules, free of any server's types, and the retrying client. */
module dev.semel.http {
    requires transitive dev.semel;
    requires transitive java.net.http;
    requires apache.mime4j.core;
    requires com.fasterxml.jackson.core;
    // For mime4j, which is an automatic module and so cannot ask for it.
    requires org.apache.commons.io;

    exports dev.semel.http;
    exports dev.semel.http.client;
    exports dev.semel.http.internal.admin to
            dev.semel.cli,
            dev.semel.gateway;
    exports dev.semel.http.internal.admission to
            dev.semel.gateway,
            dev.semel.servlet;
    exports dev.semel.http.internal.caller to
            dev.semel.gateway,
            dev.semel.servlet,
            dev.semel.spring;
    exports dev.semel.http.internal.control to
            dev.semel.gateway,
            dev.semel.servlet;
    exports dev.semel.http.internal.message to
            dev.semel.gateway,
            dev.semel.servlet,
            dev.semel.spring;
    exports dev.semel.http.internal.recording to
            dev.semel.gateway,
            dev.semel.servlet,
            dev.semel.spring;
    exports dev.semel.http.internal.setting to
            dev.semel.gateway,
            dev.semel.servlet;
}
