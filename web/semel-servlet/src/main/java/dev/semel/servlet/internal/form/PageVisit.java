package dev.semel.servlet.internal.form;

import dev.semel.CallContext;
import dev.semel.RefusedException;
import dev.semel.http.internal.message.Response;
import dev.semel.servlet.internal.container.ServletRequests;
import dev.semel.servlet.internal.container.ServletResponses;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A browser's navigation to a page. If the page asks for a token, the browser is redirected to an address with a new
 * {@link PageId}, from which the tokens are derived.
 *
 * <p>A request to such an address gets the same tokens again, unless it clearly does not come from the Back button. A
 * browser never revalidates a page for Back. It does for a reload, and for a link or a bookmark to a cached page.
 */
final class PageVisit {
    private final FormRequests forms;
    private final HttpServletRequest request;
    private final PageResponse response;
    private final String path;
    private final @Nullable String query;
    private final boolean cached;
    private final Map<String, Integer> counts = new HashMap<>();
    private @Nullable PageId id;
    private boolean mayRedirect;
    private boolean finished;
    private RenderedPages.@Nullable Key expected;

    /** Takes the request as it came, with any ID still in its query. */
    PageVisit(FormRequests forms, HttpServletRequest request, HttpServletResponse response) {
        this.forms = forms;
        this.request = request;
        this.response = new PageResponse(response);
        this.path = ServletRequests.pathOf(request);
        this.query = PageId.removeFrom(request.getQueryString());
        this.id = PageId.in(request.getQueryString()).orElse(null);
        // A script's fetch revalidates the cached page for Back too, so there the header proves nothing.
        this.cached = request.getHeader("If-None-Match") != null && !mayBeBackByScript(request);
        boolean reloaded = "max-age=0".equals(request.getHeader("Cache-Control"));
        this.mayRedirect = cached || reloaded;
    }

    /** Recognizes a navigation. Browsers send {@code Sec-Fetch-Mode} only over HTTPS and to loopback. */
    static boolean isNavigation(HttpServletRequest request) {
        String mode = request.getHeader("Sec-Fetch-Mode");
        boolean byBrowser =
                mode == null ? request.getHeader("Upgrade-Insecure-Requests") != null : mode.equals("navigate");
        return request.getMethod().equals("GET")
                && (byBrowser || request.getHeader("HX-Boosted") != null || mayBeBackByScript(request));
    }

    /** Recognizes Turbo and htmx, which fetch whole pages, keep their addresses, and fetch them again for Back. */
    private static boolean mayBeBackByScript(HttpServletRequest request) {
        return (request.getHeader("X-Turbo-Request-Id") != null && request.getHeader("Turbo-Frame") == null)
                || request.getHeader("HX-History-Restore-Request") != null;
    }

    /** Sends the page that was rendered for this address, or else runs the chain. */
    void serve(List<FormUser> users, FilterChain chain) throws IOException, ServletException {
        if (id != null) {
            forms.redirects.followed();
        }
        Optional<Response> rendered = id == null || users.isEmpty()
                ? Optional.empty()
                : forms.renderedPages.take(
                        new RenderedPages.Key(id, userOf(id, users).name(), path));
        if (rendered.isPresent()) {
            ServletResponses.send(rendered.get(), (HttpServletResponse) response.getResponse());
            return;
        }
        boolean whole = false;
        try {
            chain.doFilter(PageRequest.of(request), response);
            whole = !request.isAsyncStarted();
        } finally {
            finish(whole);
        }
    }

    /** Returns the token of the page's next form with this action. */
    synchronized String token(String form, List<FormUser> users) {
        if (!response.containsHeader("ETag")) {
            // This tag never matches. It only makes the browser reveal that it has cached the page.
            response.setHeader("ETag", "W/\"" + TokenSigner.randomText(9) + "\"");
        }
        // A tenant that is set behind the filter is not in the signature, but still must not share another's token.
        String tenant = forms.context.map(CallContext::tenant).orElse("");
        List<String> place = List.of(tenant, path, counts.getOrDefault(form, 0).toString());
        PageId page = id;
        if (page == null || (counts.isEmpty() && !forms.tokens.accepts(page.expiry()))) {
            page = redirectToNewId(users.get(0));
        } else if (mayRedirect && !response.isCommitted() && needsNewForms(form, userOf(page, users), page, place)) {
            page = redirectToNewId(users.get(0));
        }
        counts.merge(form, 1, Integer::sum);
        return forms.tokens.derive(userOf(page, users).name(), form, page, place);
    }

    /**
     * Decides whether a reload or a link gets new forms. A form whose submission is running or in doubt is kept, or
     * reloading a slow page would pay twice. An unused form is kept unless the page is cached, because a browser also
     * marks the redirect after a reload as a reload.
     */
    private boolean needsNewForms(String form, FormUser user, PageId page, List<String> place) {
        try {
            switch (forms.stateOf(form, user, forms.tokens.keyOf(form, page, place))) {
                case COMPLETED -> {
                    return true;
                }
                case ABSENT -> {
                    return cached;
                }
                default -> mayRedirect = false;
            }
        } catch (RefusedException storeFailed) {
            mayRedirect = false;
        }
        return false;
    }

    private PageId redirectToNewId(FormUser user) {
        PageId page = PageId.create(forms.tokens.nextExpiry(), user.name());
        id = page;
        mayRedirect = false;
        // A rendering that holds tokens of the old address must not be sent from the new one.
        if (counts.isEmpty() && !finished) {
            expected = new RenderedPages.Key(page, user.name(), path);
            forms.renderedPages.expect(expected);
        }
        // Only a query, so that the browser keeps its own path and fragment, whatever a proxy has made of them.
        forms.redirects.sent();
        response.redirectTo("?" + ServletResponses.escapeToAscii(page.addTo(query)));
        return page;
    }

    private synchronized void finish(boolean whole) {
        finished = true;
        Optional<Response> page = response.finish();
        if (expected != null) {
            forms.renderedPages.finish(expected, page.filter(it -> whole));
        }
    }

    /** Returns the user that the page was made for. Anyone else who opens the link gets their own tokens. */
    private static FormUser userOf(PageId page, List<FormUser> users) {
        return users.stream()
                .filter(user -> page.wasMadeFor(user.name()))
                .findFirst()
                .orElse(users.get(0));
    }
}
