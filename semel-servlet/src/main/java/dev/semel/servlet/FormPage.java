package dev.semel.servlet;

import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A request that may show forms or submit one, and the user that its tokens are bound to.
 *
 * <p>An anonymous visitor is a random value in a cookie. A session would need storage for everyone who looks at a form,
 * would tie them to one node, and would end long before the token does.
 */
final class FormPage {
    static final String COOKIE = "semel_visitor";

    /** So much of a page can come before a form while its headers can still be set. */
    private static final int PAGE_BUFFER_BYTES = 256 * 1024;

    private static final String ATTRIBUTE = FormPage.class.getName();
    private static final Pattern VISITOR = Pattern.compile("[-_0-9A-Za-z]{22}");

    private final Forms forms;
    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final String address;
    private final String contextPath;
    private final Map<String, String> submitted = new HashMap<>();
    private @Nullable String visitor;

    FormPage(Forms forms, HttpServletRequest request, HttpServletResponse response) {
        this.forms = forms;
        this.request = request;
        this.response = response;
        this.address = request.getRequestURI();
        this.contextPath = request.getContextPath();
        this.visitor = Stream.ofNullable(request.getCookies())
                .flatMap(Arrays::stream)
                .filter(cookie -> cookie.getName().equals(COOKIE))
                .map(Cookie::getValue)
                .filter(value -> value != null && VISITOR.matcher(value).matches())
                .findFirst()
                .orElse(null);
    }

    static Optional<FormPage> of(ServletRequest request) {
        return Optional.ofNullable((FormPage) request.getAttribute(ATTRIBUTE));
    }

    /** Prepares for a browser's page now, since a long one is committed before its template reaches the form. */
    void attach() {
        request.setAttribute(ATTRIBUTE, this);
        String accepted = Objects.requireNonNullElse(request.getHeader("Accept"), "");
        if (!request.getMethod().equals("GET") || !accepted.contains("text/html") || response.isCommitted()) {
            return;
        }
        if (user().isEmpty()) {
            welcome();
        }
        if (forms.keepsInHistory() && response.getBufferSize() < PAGE_BUFFER_BYTES) {
            enlargeBuffer();
        }
    }

    /** Empty for an anonymous visitor without a cookie. */
    Optional<String> user() {
        return forms.callerOf(request)
                .map(name -> "user " + name)
                .or(() -> Optional.ofNullable(visitor).map(id -> "visitor " + id));
    }

    /** Notes the valid token that this request came with. */
    void submitted(String form, String token) {
        submitted.put(form, token);
    }

    Optional<String> tokenFor(String action) {
        return pathOf(action).filter(forms::isAt).map(this::token);
    }

    /** A corrected form keeps its token. With a new one, the first copy in the history could be submitted as well. */
    private String token(String form) {
        if (forms.keepsInHistory() && response.isCommitted()) {
            forms.warnOfLateToken(form);
        } else if (forms.keepsInHistory() && !response.containsHeader("Cache-Control")) {
            response.setHeader("Cache-Control", "private, no-cache");
        }
        String unused = submitted.get(form);
        ProtectedRequest submission = ProtectedRequest.of(request).orElse(null);
        if (unused != null && submission != null) {
            submission.turnedDown();
            if (submission.hadNoEffect()) {
                return unused;
            }
        }
        return forms.tokens().issue(user().orElseGet(this::welcome), form);
    }

    private void enlargeBuffer() {
        try {
            response.setBufferSize(PAGE_BUFFER_BYTES);
        } catch (IllegalStateException alreadyWritten) {
            IdempotencyFilter.LOG.debug("An earlier filter has begun the page, so its buffer stays as it is");
        }
    }

    private String welcome() {
        if (response.isCommitted()) {
            throw new IllegalStateException("An anonymous visitor's form token needs a cookie, but the response is"
                    + " already committed. Get the token before writing the page");
        }
        visitor = Tokens.randomText(16);
        Cookie cookie = new Cookie(COOKIE, visitor);
        cookie.setPath(contextPath.isEmpty() ? "/" : contextPath);
        cookie.setHttpOnly(true);
        cookie.setSecure(request.isSecure());
        cookie.setAttribute("SameSite", "Lax");
        response.addCookie(cookie);
        return user().orElseThrow();
    }

    /** The path that {@link Wire#pathOf} will give when a browser submits to this action from this page. */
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
