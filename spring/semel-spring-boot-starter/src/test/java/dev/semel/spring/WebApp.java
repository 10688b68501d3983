package dev.semel.spring;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** A small Spring MVC application on Tomcat and H2, without Spring Security. */
public record WebApp(ConfigurableApplicationContext context) implements AutoCloseable {

    public static WebApp start(List<String> properties, Class<?>... beans) {
        return start(properties, context -> {}, beans);
    }

    public static WebApp start(
            List<String> properties, ApplicationContextInitializer<GenericApplicationContext> more, Class<?>... beans) {
        return new WebApp(new SpringApplicationBuilder(beans)
                .initializers(more)
                .sources(Configurations.getClasses(Contexts.configurations(Contexts.withJdbc(
                        "ServletWebServerFactory|TomcatServletWebServer",
                        "DispatcherServlet",
                        "WebMvc",
                        "HttpMessageConverters"))))
                .web(WebApplicationType.SERVLET)
                .bannerMode(Banner.Mode.OFF)
                .properties(Stream.concat(
                                Stream.of(
                                        "server.address=127.0.0.1",
                                        "server.port=0",
                                        "semel.store-timeout=30s",
                                        "spring.datasource.url=" + Contexts.newH2()),
                                properties.stream())
                        .toArray(String[]::new))
                .run());
    }

    /** A client that sends these headers with each request. */
    public Browser client(Map<String, String> headers) {
        String port = context.getEnvironment().getProperty("local.server.port");
        return new Browser(path -> URI.create("http://127.0.0.1:" + port + path), headers);
    }

    @Override
    public void close() {
        context.close();
    }
}
