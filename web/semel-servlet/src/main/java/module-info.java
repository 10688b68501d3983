/** The {@code Idempotency-Key} filter and one-time form tokens, for any Jakarta Servlet container. */
module dev.semel.servlet {
    requires transitive dev.semel.http;
    requires transitive jakarta.servlet;
    requires org.slf4j;

    exports dev.semel.servlet;
    exports dev.semel.servlet.internal.container to
            dev.semel.spring;
}
