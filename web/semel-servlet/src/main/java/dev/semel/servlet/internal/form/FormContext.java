package dev.semel.servlet.internal.form;

import dev.semel.CallContext;
import dev.semel.http.internal.recording.HandlerReport;
import dev.semel.servlet.internal.container.FilterLog;
import dev.semel.servlet.internal.container.ServletRequests;
import dev.semel.servlet.internal.container.ServletResponses;
import dev.semel.servlet.internal.exchange.HandlerContext;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A request that may show forms or submit one, and the user that its tokens are bound to. */
public final class FormContext {
    /** The size of a page's buffer. A page's headers can be set until it has written this much. */
    private static final int PAGE_BUFFER_BYTES = 256 * 1024;

    private static final String ATTRIBUTE = FormContext.class.getName();

    private final FormRequests forms;
    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final String address;
    private final String contextPath;
    private final VisitorCookies visitor;
    private final @Nullable PageVisit visit;
    private final Map<String, String> submitted = new HashMap<>();
    private boolean hasToken;

    // Read when the request enters the filter, as they will be for the submission. Later changes do not count.
    private final @Nullable String contextCaller;
    private final @Nullable String tenant;

    FormContext(FormRequests forms, HttpServletRequest request, HttpServletResponse response) {
        this.forms = forms;
        this.request = request;
        this.response = response;
        this.address = request.getRequestURI();
        this.contextPath = request.getContextPath();
        this.visitor = new VisitorCookies(request, response);
        this.visit = PageVisit.isNavigation(request) ? new PageVisit(forms, request, response) : null;
        this.contextCaller = forms.context.map(CallContext::caller).orElse(null);
        this.tenant = forms.context.map(CallContext::tenant).orElse(null);
    }

    public static Optional<FormContext> of(ServletRequest request) {
        return Optional.ofNullable((FormContext) request.getAttribute(ATTRIBUTE));
    }

    /** Runs the chain, in which templates may ask for tokens. */
    void serve(FilterChain chain) throws IOException, ServletException {
        request.setAttribute(ATTRIBUTE, this);
        String accepted = Objects.requireNonNullElse(request.getHeader("Accept"), "");
        if (request.getMethod().equals("GET") && accepted.contains("text/html") && !response.isCommitted()) {
            prepare();
        }
        if (visit == null) {
            chain.doFilter(PageRequest.of(request), response);
        } else {
            visit.serve(users(), chain);
        }
    }

    /** Returns the principal, or else one user for each of the visitor's cookies. */
    List<FormUser> users() {
        return forms.callerOf(request)
                .or(() -> Optional.ofNullable(contextCaller))
                .map(name -> List.of(FormUser.principal(name, tenant)))
                .orElseGet(() -> visitor.values().stream()
                        .map(cookie -> FormUser.visitor(cookie, tenant))
                        .toList());
    }

    /** Notes the valid token that this request came with. */
    void submitted(String form, String token) {
        submitted.put(form, token);
    }

    public Optional<String> tokenFor(String action) {
        return pathOf(action).filter(forms::isFormPath).map(this::token);
    }

    /** Gives a visitor their cookie with their first page, so that all forms that the page loads later share it. */
    private void prepare() {
        visitor.expireSurplus();
        usersOrNewVisitor();
        try {
            if (response.getBufferSize() < PAGE_BUFFER_BYTES) {
                response.setBufferSize(PAGE_BUFFER_BYTES);
            }
        } catch (IllegalStateException alreadyWritten) {
            FilterLog.LOG.debug("An earlier filter has begun the page, so its buffer stays as it is");
        }
    }

    /** Returns a token. A corrected form keeps its own, or its first copy in the history could be submitted too. */
    private String token(String form) {
        if (!hasToken) {
            beforeFirstToken(form);
        }
        String unused = submitted.get(form);
        HandlerReport submission =
                HandlerContext.of(request).map(HandlerContext::report).orElse(null);
        if (unused != null && submission != null) {
            submission.inputRejected();
            if (submission.hadNoEffect()) {
                return unused;
            }
        }
        List<FormUser> users = usersOrNewVisitor();
        return visit == null ? forms.tokens.issue(users.get(0).name(), form) : visit.token(form, users);
    }

    /** Sets the page's headers for its first token, so that later tokens can be issued at any time. */
    private void beforeFirstToken(String form) {
        if (response.isCommitted()) {
            throw new IllegalStateException("The response was committed before the page asked for the token of "
                    + ServletResponses.escapeToAscii(form)
                    + ", so Back could submit that form twice. Get the page's first token before"
                    + " it flushes or has written " + response.getBufferSize() + " bytes");
        }
        if (forms.settings.keepsInHistory() && !response.containsHeader("Cache-Control")) {
            response.setHeader("Cache-Control", "private, no-cache");
        }
        hasToken = true;
    }

    /** Returns the users, after giving a cookie to a visitor who has none. */
    private List<FormUser> usersOrNewVisitor() {
        if (users().isEmpty()) {
            if (response.isCommitted()) {
                throw new IllegalStateException("An anonymous visitor's form token needs a cookie, but the response is"
                        + " already committed. Get the token before writing the page");
            }
            visitor.add();
        }
        return users();
    }

    /**
     * Returns the path that {@link ServletRequests#pathOf} will give when a browser submits to this action from this
     * page.
     */
    private Optional<String> pathOf(String action) {
        String target = action.strip().replaceFirst("(?s)[?#].*", "").replaceAll(";[^/]*", "");
        try {
            URI page = URI.create(address.replaceAll(";[^/]*", ""));
            URI resolved = target.isEmpty() ? page : page.resolve(target.replace(" ", "%20"));
            String path = Objects.requireNonNullElse(resolved.normalize().getPath(), "");
            String context = URI.create(contextPath).getPath();
            return path.startsWith(context + "/") ? Optional.of(path.substring(context.length())) : Optional.empty();
        } catch (IllegalArgumentException notAnAddress) {
            return Optional.empty();
        }
    }
}
