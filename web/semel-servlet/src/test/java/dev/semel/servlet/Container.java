package dev.semel.servlet;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.ErrorPage;
import org.eclipse.jetty.ee11.servlet.ErrorPageErrorHandler;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/**
 * A real container on loopback, started once for all tests, in which each test deploys its own filter and handler.
 *
 * <p>The application is at both {@code /} and {@code /shop}. A filter in front makes {@code X-User} the principal, sets
 * {@code X-Trace}, and calls {@code getParameter} if there is an {@code X-Peek} header. The servlet takes parts under
 * {@code /upload/}. A 404 has {@code /error} for its page.
 */
enum Container {
    TOMCAT {
        @Override
        int start() throws Exception {
            Tomcat tomcat = new Tomcat();
            tomcat.setBaseDir(Files.createDirectories(Path.of("target", "tomcat"))
                    .toAbsolutePath()
                    .toString());
            tomcat.setPort(0);
            tomcat.getConnector().setProperty("address", LOOPBACK);
            tomcat.getConnector().setEncodedSolidusHandling("passthrough");
            for (String path : List.of("", "/shop")) {
                Context context = tomcat.addContext(path, null);
                context.addServletContainerInitializer(application(), null);
                ErrorPage page = new ErrorPage();
                page.setErrorCode(404);
                page.setLocation("/error");
                context.addErrorPage(page);
            }
            tomcat.start();
            return tomcat.getConnector().getLocalPort();
        }
    },
    JETTY {
        @Override
        int start() throws Exception {
            Server jetty = new Server();
            HttpConfiguration http = new HttpConfiguration();
            http.setUriCompliance(
                    UriCompliance.DEFAULT.with("slashes", UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR));
            ServerConnector connector = new ServerConnector(jetty, new HttpConnectionFactory(http));
            connector.setHost(LOOPBACK);
            jetty.addConnector(connector);
            var contexts = new org.eclipse.jetty.server.handler.ContextHandlerCollection();
            for (String path : List.of("/", "/shop")) {
                ServletContextHandler context = new ServletContextHandler(path, ServletContextHandler.SESSIONS);
                context.getServletHandler().setDecodeAmbiguousURIs(true);
                context.addServletContainerInitializer(application());
                ErrorPageErrorHandler pages = new ErrorPageErrorHandler() {
                    @Override
                    public boolean errorPageForMethod(String method) {
                        return true;
                    }
                };
                pages.addErrorPage(404, "/error");
                context.setErrorHandler(pages);
                contexts.addHandler(context);
            }
            jetty.setHandler(contexts);
            jetty.start();
            return connector.getLocalPort();
        }
    };

    static final int MAX_FILE_BYTES = 400_000;
    private static final String LOOPBACK = "127.0.0.1";
    private static final Map<Container, URI> URLS = new ConcurrentHashMap<>();
    private static final Map<Container, Deployed> DEPLOYED = new ConcurrentHashMap<>();

    /** A servlet's one method. */
    @FunctionalInterface
    interface Service {
        void serve(HttpServletRequest request, HttpServletResponse response) throws Exception;
    }

    private record Deployed(Filter filter, Service service) {}

    abstract int start() throws Exception;

    /** Replaces what the last test deployed, and returns the container's address. */
    URI deploy(Filter filter, Service service) {
        DEPLOYED.put(this, new Deployed(filter, service));
        return URLS.computeIfAbsent(this, container -> {
            try {
                return URI.create("http://" + LOOPBACK + ":" + start());
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
    }

    ServletContainerInitializer application() {
        return (classes, context) -> {
            FilterRegistration.Dynamic front = context.addFilter("front", Container::front);
            front.setAsyncSupported(true);
            front.addMappingForUrlPatterns(null, true, "/*");
            FilterRegistration.Dynamic semel = context.addFilter(
                    "semel",
                    (request, response, chain) -> DEPLOYED.get(this).filter().doFilter(request, response, chain));
            semel.setAsyncSupported(true);
            semel.addMappingForUrlPatterns(IdempotencyFilter.dispatcherTypes(), true, "/*");
            addServlet(context, "/*");
            addServlet(context, "/upload/*")
                    .setMultipartConfig(new MultipartConfigElement("", MAX_FILE_BYTES, -1, 1024));
        };
    }

    private ServletRegistration.Dynamic addServlet(ServletContext context, String mapping) {
        ServletRegistration.Dynamic servlet = context.addServlet(mapping, new HttpServlet() {
            @Override
            protected void service(HttpServletRequest request, HttpServletResponse response)
                    throws ServletException, IOException {
                try {
                    DEPLOYED.get(Container.this).service().serve(request, response);
                } catch (IOException | RuntimeException e) {
                    throw e;
                } catch (Exception e) {
                    throw new ServletException(e);
                }
            }
        });
        servlet.setAsyncSupported(true);
        servlet.addMapping(mapping);
        return servlet;
    }

    private static void front(ServletRequest in, ServletResponse out, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) in;
        ((HttpServletResponse) out).setHeader("X-Trace", UUID.randomUUID().toString());
        if (request.getHeader("X-Peek") != null) {
            if (request.getHeader("X-Peek").equals("UTF-8")) {
                request.setCharacterEncoding("UTF-8");
            }
            request.getParameter("anything");
        }
        if (request.getHeader("X-Drain") != null) {
            request.getInputStream().readAllBytes();
        }
        String user = request.getHeader("X-User");
        chain.doFilter(
                new HttpServletRequestWrapper(request) {
                    @Override
                    public Principal getUserPrincipal() {
                        return user == null ? null : () -> user;
                    }
                },
                out);
    }
}
