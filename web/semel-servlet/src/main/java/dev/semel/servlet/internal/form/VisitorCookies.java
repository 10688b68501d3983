package dev.semel.servlet.internal.form;

import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The random values by which an anonymous visitor is known. A session would need storage for everyone who looks at a
 * form, would tie them to one node, and would end long before a token does.
 *
 * <p>Pages that load at once on a first visit each make a value. Each cookie has a name of its own, so that none
 * replaces another, and a token is valid with any of them.
 */
final class VisitorCookies {
    /** More than a browser loads at once, and under 4 KiB of cookies. */
    static final int MAX_COOKIES = 64;

    private static final String PREFIX = "semel_visitor";
    private static final Pattern NAME = Pattern.compile(PREFIX + "(_[-_0-9A-Za-z]{8})?");
    private static final Pattern VALUE = Pattern.compile("[-_0-9A-Za-z]{22}");

    private final HttpServletResponse response;
    private final String path;
    private final boolean secure;
    private final List<Cookie> cookies = new ArrayList<>();

    VisitorCookies(HttpServletRequest request, HttpServletResponse response) {
        this.response = response;
        this.path = request.getContextPath().isEmpty() ? "/" : request.getContextPath();
        this.secure = request.isSecure();
        Stream.ofNullable(request.getCookies())
                .flatMap(Arrays::stream)
                .filter(cookie -> NAME.matcher(cookie.getName()).matches())
                .filter(cookie -> cookie.getValue() != null
                        && VALUE.matcher(cookie.getValue()).matches())
                .forEach(cookies::add);
    }

    /** Returns the values in the browser's order, which is oldest first. */
    List<String> values() {
        return cookies.stream().limit(MAX_COOKIES).map(Cookie::getValue).toList();
    }

    /** Gives the visitor a new value. The response must not be committed. */
    void add() {
        Cookie cookie = cookie(PREFIX + "_" + TokenSigner.randomText(6), TokenSigner.randomText(16));
        cookies.add(cookie);
        response.addCookie(cookie);
    }

    /**
     * Makes room for more cookies. A POST from another site comes without cookies, so each may add one. The oldest is
     * kept, because most tokens are bound to it.
     */
    void expireSurplus() {
        while (cookies.size() >= MAX_COOKIES) {
            Cookie expired = cookie(cookies.remove(1).getName(), "");
            expired.setMaxAge(0);
            response.addCookie(expired);
        }
    }

    private Cookie cookie(String name, String value) {
        Cookie cookie = new Cookie(name, value);
        cookie.setPath(path);
        cookie.setHttpOnly(true);
        cookie.setSecure(secure);
        cookie.setAttribute("SameSite", "Lax");
        return cookie;
    }
}
