package dev.semel.servlet;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The message for a person whose form did not reach the handler, when there is no response to replay. */
public final class FormNotice {

    /**
     * The reason for a notice. More kinds may be added, and {@link #title()} and {@link #text()} describe every one.
     */
    public enum Kind {
        /** The token was used with other values, or the response to it was too large to store. */
        ALREADY_SUBMITTED(
                409,
                "This form was already submitted",
                "It was not submitted a second time, and any changes that you made since then were not saved."),
        /** The first submission is still running. */
        IN_PROGRESS(
                409,
                "This form is still being processed",
                "Wait a moment, then reload this page. That is safe: the form will not be processed twice."),
        /** The first submission may or may not have had its effect. */
        IN_DOUBT(
                502,
                "We cannot tell yet whether this went through",
                "Please do not fill in the form again. Reload this page later, which is safe, or get in touch with us."),
        /** The token is too old, and it is certain that it never had an effect. */
        EXPIRED_UNUSED(410, "This form has expired", "Nothing was done with it, now or earlier. Open the form again."),
        /** The token is so old that the record of an earlier submission may be gone. */
        EXPIRED(
                410,
                "This form has expired",
                "It was not submitted just now, and it is too old to tell whether it was before. If it was not, open the form again."),
        /** The form has no token. */
        MISSING(
                400,
                "This form is incomplete",
                "It came without its one-time token, so it was not submitted. Go back, reload the form and try again."),
        /** The token is damaged, or is for another user or form. */
        FOREIGN(
                403,
                "This form cannot be used here",
                "It was not submitted just now. You may have signed in or out since you opened it, or cookies may be"
                        + " blocked. If you have not submitted it before, open the form again."),
        /** The form is over a limit, or cannot be parsed. */
        UNREADABLE(
                413,
                "This form is too large or could not be read",
                "It was not submitted. Go back and try again with less text or smaller files."),
        /** The store is down, or the server has no room. */
        UNAVAILABLE(
                503,
                "We cannot take this form just now",
                "Wait a moment, then reload this page. That is safe: the form will not be processed twice.");

        private final int status;
        private final String title;
        private final String text;

        Kind(int status, String title, String text) {
            this.status = status;
            this.title = title;
            this.text = text;
        }
    }

    /** Writes the page for a notice. */
    @FunctionalInterface
    public interface Renderer {
        /** Writes the page. The response already has the notice's status, and a header that forbids caching it. */
        void render(FormNotice notice, HttpServletRequest request, HttpServletResponse response)
                throws IOException, ServletException;
    }

    private static final Pattern WEB_ADDRESS = Pattern.compile("(?i)https?://.*|[^:/?#]*([/?#].*)?");

    private final Kind kind;
    private final @Nullable String result;

    FormNotice(Kind kind, @Nullable String result) {
        this.kind = kind;
        this.result = result != null && WEB_ADDRESS.matcher(result).matches() ? result : null;
    }

    /** Returns the reason why the form did not reach the handler. */
    public Kind kind() {
        return kind;
    }

    /** Returns the response's status. */
    public int status() {
        return kind.status;
    }

    /** Returns a heading, in English. */
    public String title() {
        return kind.title;
    }

    /** Returns what happened and what to do, in English. */
    public String text() {
        return kind.text;
    }

    /** Returns the address that the first submission redirected to, if it is a web address. It is not escaped. */
    public Optional<String> result() {
        return Optional.ofNullable(result);
    }
}
