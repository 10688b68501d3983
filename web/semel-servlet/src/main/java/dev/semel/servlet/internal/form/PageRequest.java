package dev.semel.servlet.internal.form;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request without the {@link PageId} in its query and its referrer. An application may refuse an unknown parameter,
 * or copy it into a link or a redirect, which would then lead to forms that have been used.
 */
final class PageRequest extends HttpServletRequestWrapper {
    private static final String REFERRER = "Referer";

    private PageRequest(HttpServletRequest request) {
        super(request);
    }

    /** Returns the request itself if it has nothing to hide. */
    static HttpServletRequest of(HttpServletRequest request) {
        return mentionsId(request.getQueryString()) || mentionsId(request.getHeader(REFERRER))
                ? new PageRequest(request)
                : request;
    }

    @Override
    public @Nullable String getQueryString() {
        return PageId.removeFrom(super.getQueryString());
    }

    @Override
    public @Nullable String getParameter(String name) {
        return PageId.PARAMETER.equals(name) ? null : super.getParameter(name);
    }

    @Override
    public String @Nullable [] getParameterValues(String name) {
        return PageId.PARAMETER.equals(name) ? null : super.getParameterValues(name);
    }

    @Override
    public Enumeration<String> getParameterNames() {
        return Collections.enumeration(getParameterMap().keySet());
    }

    @Override
    public Map<String, String[]> getParameterMap() {
        Map<String, String[]> all = super.getParameterMap();
        if (!all.containsKey(PageId.PARAMETER)) {
            return all;
        }
        Map<String, String[]> parameters = new LinkedHashMap<>(all);
        parameters.remove(PageId.PARAMETER);
        return Collections.unmodifiableMap(parameters);
    }

    @Override
    public @Nullable String getHeader(String name) {
        String value = super.getHeader(name);
        return value != null && REFERRER.equalsIgnoreCase(name) ? withoutId(value) : value;
    }

    @Override
    public Enumeration<String> getHeaders(String name) {
        if (!REFERRER.equalsIgnoreCase(name)) {
            return super.getHeaders(name);
        }
        return Collections.enumeration(Collections.list(super.getHeaders(name)).stream()
                .map(PageRequest::withoutId)
                .toList());
    }

    private static boolean mentionsId(@Nullable String text) {
        return text != null && text.contains(PageId.PARAMETER);
    }

    private static String withoutId(String url) {
        int mark = url.indexOf('?');
        if (mark < 0) {
            return url;
        }
        String query = PageId.removeFrom(url.substring(mark + 1));
        return url.substring(0, mark) + (query == null ? "" : "?" + query);
    }
}
