package dev.semel.spring.internal.web;

import dev.semel.servlet.ProtectedRequest;
import dev.semel.spring.internal.durable.RequestRetries;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.annotation.AnnotationAwareOrderComparator;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.HandlerAdapter;
import org.springframework.web.servlet.ModelAndView;

/**
 * Runs before Spring MVC's own handler adapters. That is the only point after all interceptors that every kind of
 * handler passes. It passes a first request on to its handler, and stops a replay.
 */
public final class ReplayHandlerAdapter implements HandlerAdapter, PriorityOrdered {
    private final Map<ListableBeanFactory, List<HandlerAdapter>> adaptersByContext = new ConcurrentHashMap<>();
    private final ListableBeanFactory context;
    private final ReplayAuthorization replays;
    private final LateTenantCheck tenants;

    public ReplayHandlerAdapter(ApplicationContext context, ReplayAuthorization replays, LateTenantCheck tenants) {
        this.context = context;
        this.replays = replays;
        this.tenants = tenants;
    }

    /** Ends a replay's dispatch. A plain return would tell the interceptors that the handler had run. */
    static final class Skipped extends Exception {
        private Skipped() {
            super("The handler was skipped, because the request is a replay", null, false, false);
        }
    }

    @Override
    public boolean supports(Object handler) {
        return adapterOf(handler, context) != null;
    }

    @Override
    public @Nullable ModelAndView handle(HttpServletRequest request, HttpServletResponse response, Object handler)
            throws Exception {
        HandlerAdapter adapter = adapterOf(handler, request);
        if (ProtectedRequest.isReplay(request)) {
            replays.checkAtHandler(request, response, handler, adapter);
            throw new Skipped();
        }
        // A later filter, or a forward, may lead a rerun to another handler than the one for which it was allowed.
        if (RequestRetries.onlyFetchesResult(request)
                && request.getDispatcherType() != DispatcherType.ERROR
                && !RepeatableHandlers.includes(handler)) {
            throw RequestRetries.stillInDoubt(handler);
        }
        ProtectedRequest protection = ProtectedRequest.of(request).orElse(null);
        if (protection == null || HandlerProgress.hasBegun(request)) {
            return adapter.handle(request, response, handler);
        }
        tenants.check(request, protection);
        replays.recordCaller(request);
        return HandlerProgress.watch(request, handler, () -> adapter.handle(request, response, handler));
    }

    /** Spring 7 has dropped this method, and never calls it. */
    @Override
    @Deprecated
    public long getLastModified(HttpServletRequest request, Object handler) {
        return adapterOf(handler, request).getLastModified(request, handler);
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    /** A servlet with a child context has adapters of its own. */
    private HandlerAdapter adapterOf(Object handler, HttpServletRequest request) {
        return Objects.requireNonNull(adapterOf(
                handler,
                request.getAttribute(DispatcherServlet.WEB_APPLICATION_CONTEXT_ATTRIBUTE)
                                instanceof ApplicationContext own
                        ? own
                        : context));
    }

    private @Nullable HandlerAdapter adapterOf(Object handler, ListableBeanFactory beans) {
        for (HandlerAdapter adapter : adaptersByContext.computeIfAbsent(beans, ReplayHandlerAdapter::adaptersIn)) {
            if (adapter.supports(handler)) {
                return adapter;
            }
        }
        return null;
    }

    /** Returns the other adapters, in the order that {@link DispatcherServlet} uses. */
    private static List<HandlerAdapter> adaptersIn(ListableBeanFactory beans) {
        return BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, HandlerAdapter.class, true, false)
                .values()
                .stream()
                .filter(adapter -> !(adapter instanceof ReplayHandlerAdapter))
                .sorted(AnnotationAwareOrderComparator.INSTANCE)
                .toList();
    }
}
