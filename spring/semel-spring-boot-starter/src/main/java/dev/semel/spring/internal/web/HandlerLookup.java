package dev.semel.spring.internal.web;

import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Optional;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.resource.DefaultServletHttpRequestHandler;
import org.springframework.web.servlet.resource.ResourceHttpRequestHandler;
import org.springframework.web.util.ServletRequestPathUtils;

/** Finds the Spring MVC handler of a request, before it is dispatched. */
record HandlerLookup(ListableBeanFactory beans) {

    /** Returns whether the request's original path, before any forward, belongs to Spring MVC's servlet. */
    static boolean isForMvc(HttpServletRequest request) {
        ServletRegistration servlet = request.getServletContext()
                .getServletRegistration(request.getHttpServletMapping().getServletName());
        return servlet != null && DispatcherServlet.class.getName().equals(servlet.getClassName());
    }

    Optional<Object> handlerFor(HttpServletRequest request) throws ServletException {
        if (!isForMvc(request) || !usesEveryAdapter()) {
            return Optional.empty();
        }
        ServletRequestPathUtils.parseAndCache(request);
        try {
            for (HandlerMapping mapping :
                    beans.getBeanProvider(HandlerMapping.class).orderedStream().toList()) {
                HandlerExecutionChain found = mapping.getHandler(request);
                if (found != null) {
                    // These two match any path, also one that a filter is going to answer.
                    return Optional.of(found.getHandler())
                            .filter(handler -> !(handler instanceof ResourceHttpRequestHandler
                                    || handler instanceof DefaultServletHttpRequestHandler));
                }
            }
            return Optional.empty();
        } catch (ServletException methodOrMediaTypeNotMapped) {
            return Optional.empty();
        } catch (Exception e) {
            throw new ServletException(e);
        } finally {
            ServletRequestPathUtils.clearParsedRequestPath(request);
        }
    }

    /** A servlet with one fixed adapter would bypass {@link ReplayHandlerAdapter}, and run the handler again. */
    private boolean usesEveryAdapter() {
        return beans.getBeansOfType(DispatcherServlet.class).values().stream()
                .allMatch(servlet -> Boolean.TRUE.equals(
                        new DirectFieldAccessor(servlet).getPropertyValue("detectAllHandlerAdapters")));
    }
}
