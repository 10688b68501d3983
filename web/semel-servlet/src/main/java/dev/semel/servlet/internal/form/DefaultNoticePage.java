package dev.semel.servlet.internal.form;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.servlet.FormNotice;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** A notice as a page that needs no script and no other resource. */
public final class DefaultNoticePage {
    private static final String PAGE = """
            <!doctype html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>%1$s</title>
            <style>
            :root { color-scheme: light dark; font: 17px/1.55 system-ui, sans-serif }
            main { max-width: 34rem; margin: 16vh auto 0; padding: 0 1.5rem }
            h1 { font-size: 1.6rem; line-height: 1.25 }
            a { color: inherit; font-weight: 600; margin-right: 1.5rem }
            </style>
            <main>
            <h1>%1$s</h1>
            <p>%2$s</p>
            <p>%3$s<a href="%4$s/">Go to the home page</a></p>
            </main>
            </html>
            """;

    private DefaultNoticePage() {}

    public static void render(FormNotice notice, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        String link = notice.result()
                .map(result -> "<a href=\"" + escape(result) + "\">See the result</a> ")
                .orElse("");
        String page = PAGE.formatted(notice.title(), notice.text(), link, escape(request.getContextPath()));
        response.setContentType("text/html;charset=UTF-8");
        response.getOutputStream().write(page.getBytes(UTF_8));
    }

    private static String escape(String attribute) {
        return attribute.replace("&", "&amp;").replace("\"", "&quot;").replace("<", "&lt;");
    }
}
