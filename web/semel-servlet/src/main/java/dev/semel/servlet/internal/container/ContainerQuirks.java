package dev.semel.servlet.internal.container;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Causes;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.charset.Charset;

/** The differences between containers that the filter must handle. */
public final class ContainerQuirks {
    private ContainerQuirks() {}

    /** Returns the charset of a form that names none. The specification says ISO 8859-1, but Jetty uses UTF-8. */
    public static Charset defaultFormCharset(ServletRequest request) {
        return runsIn("org.eclipse.jetty.", request) ? UTF_8 : ISO_8859_1;
    }

    /**
     * Runs the chain for a buffered response. After a forward, Tomcat 11 unwraps the response to find its own and
     * suspends that, which would drop the buffered body. If it does not find its own, it closes the wrapper instead.
     */
    public static void run(
            FilterChain chain, ServletRequest request, ServletResponse response, ServletResponseWrapper held)
            throws IOException, ServletException {
        ServletResponse inner = held.getResponse();
        if (runsIn("org.apache.catalina.", request)) {
            held.setResponse(hideWrappers(inner));
        }
        try {
            chain.doFilter(request, response);
        } finally {
            held.setResponse(inner);
        }
    }

    private static boolean runsIn(String packagePrefix, ServletRequest request) {
        return request.getServletContext().getClass().getName().startsWith(packagePrefix);
    }

    private static ServletResponse hideWrappers(ServletResponse response) {
        InvocationHandler delegate = (proxy, method, arguments) -> {
            try {
                return method.invoke(response, arguments);
            } catch (InvocationTargetException e) {
                throw Causes.causeOrSelf(e);
            }
        };
        Class<?> type = HttpServletResponse.class;
        return (ServletResponse) Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, delegate);
    }
}
