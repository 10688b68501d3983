/** The {@code semel} command. It exports nothing: its interface is the command line. */
module dev.semel.cli {
    requires com.fasterxml.jackson.core;
    requires com.zaxxer.hikari;
    requires dev.semel.check;
    requires dev.semel.gateway;
    requires dev.semel.http;
    requires dev.semel.id;
    requires dev.semel.jdbc;
    requires dev.semel.redis;
    requires info.picocli;
    requires java.logging;
    requires java.net.http;
    requires jdk.httpserver;
    requires jdk.unsupported;
    requires org.snakeyaml.engine;

    opens dev.semel.cli to
            info.picocli;
    opens dev.semel.cli.check to
            info.picocli;
    opens dev.semel.cli.demo to
            info.picocli;
    opens dev.semel.cli.id to
            info.picocli;
    opens dev.semel.cli.keys to
            info.picocli;
    opens dev.semel.cli.proxy to
            info.picocli;
    opens dev.semel.cli.store to
            info.picocli;
}
