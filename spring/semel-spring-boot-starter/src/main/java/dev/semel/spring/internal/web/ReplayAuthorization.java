package dev.semel.spring.internal.web;

import dev.semel.RefusedException;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.servlet.ReplayCheck;
import dev.semel.spring.internal.context.Principals;
import dev.semel.spring.internal.tenant.TenantSource;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/**
 * Authorizes a replay. It sends the retry along the first request's path, through the later filters and the
 * interceptors, as far as {@link ReplayHandlerAdapter}. If anything stops the retry there, that response is sent and
 * the replay is not.
 */
public final class ReplayAuthorization implements ReplayCheck {
    private static final Logger log = LoggerFactory.getLogger(ReplayAuthorization.class);
    private static final String NOTE = ReplayAuthorization.class.getName() + ".note";
    private static final String RETRY = ReplayAuthorization.class.getName() + ".retry";

    /** The note of a request that something else answered, such as another servlet, which a retry must not reach. */
    private static final String NO_HANDLER = "none";

    /** The status that filters and interceptors see on return, so that none counts a second success. It is not sent. */
    private static final int NOT_CARRIED_OUT = HttpServletResponse.SC_CONFLICT;

    private final HandlerLookup handlers;
    private final TenantSource tenants;

    public ReplayAuthorization(ListableBeanFactory beans, TenantSource tenants) {
        this.handlers = new HandlerLookup(beans);
        this.tenants = tenants;
    }

    private static final class Retry {
        final @Nullable ReplayNote first;
        boolean allowed;
        boolean fromAnotherCaller;

        Retry(@Nullable ReplayNote first) {
            this.first = first;
        }
    }

    /** Records who a first request comes from, after the interceptors have run. */
    void recordCaller(HttpServletRequest request) {
        ReplayNote note =
                ReplayNote.of(request.getDispatcherType().name(), tenants.identity(), Principals.authorities());
        request.setAttribute(NOTE, note.text());
    }

    @Override
    public String note(HttpServletRequest request) {
        return request.getAttribute(NOTE) instanceof String note ? note : NO_HANDLER;
    }

    @Override
    public boolean allows(
            @Nullable String note, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (NO_HANDLER.equals(note)) {
            return true;
        }
        Retry retry = new Retry(note == null ? null : ReplayNote.read(note));
        if (!canBeStopped(retry.first, request)) {
            return true;
        }
        request.setAttribute(RETRY, retry);
        try {
            chain.doFilter(request, response);
        } catch (IOException | ServletException | RuntimeException e) {
            if (!retry.allowed) {
                throw e;
            }
            log.debug("A filter failed on the empty answer of a retry that is going to be replayed", e);
        }
        if (retry.fromAnotherCaller) {
            throw ProblemException.of(RefusedException.Reason.CREDENTIAL_CHANGED);
        }
        return retry.allowed;
    }

    @Override
    public boolean mayRunAgain(HttpServletRequest request) throws ServletException {
        return handlers.handlerFor(request).filter(RepeatableHandlers::includes).isPresent();
    }

    /** Another servlet may have done the work, and only then have forwarded the first request to a handler. */
    private boolean canBeStopped(@Nullable ReplayNote first, HttpServletRequest request) throws ServletException {
        return first == null
                ? handlers.handlerFor(request).isPresent()
                : first.dispatch().equals("REQUEST") || HandlerLookup.isForMvc(request);
    }

    /** Makes the last checks of a retry that has come as far as its handler. */
    void checkAtHandler(
            HttpServletRequest request, HttpServletResponse response, Object handler, HandlerAdapter adapter)
            throws Exception {
        Retry retry = (Retry) request.getAttribute(RETRY);
        ReplayNote first = retry.first;
        String dispatch = request.getDispatcherType().name();
        if (!dispatch.equals(first == null ? "REQUEST" : first.dispatch())) {
            // Something has refused the request, for example by forwarding it to a login page.
            response.sendError(HttpServletResponse.SC_FORBIDDEN);
            return;
        }
        if (first != null && !first.isFrom(tenants.identity())) {
            retry.fromAnotherCaller = true;
            response.setStatus(NOT_CARRIED_OUT);
            return;
        }
        if (first != null && !first.isCoveredBy(Principals.authorities())) {
            // Security rules behind the controller cannot be checked without running the controller.
            throw Principals.denial("The user has lost an authority since the first request with this key");
        }
        if (handler instanceof HandlerMethod method && adapter instanceof RequestMappingHandlerAdapter mvc) {
            MethodSecurityCheck.check(method, mvc, request, response);
        }
        retry.allowed = true;
        response.setStatus(NOT_CARRIED_OUT);
    }
}
