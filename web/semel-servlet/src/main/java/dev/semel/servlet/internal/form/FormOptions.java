package dev.semel.servlet.internal.form;

import dev.semel.servlet.FormNotice;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The values of a {@code FormSettings}. */
public record FormOptions(
        List<String> secrets,
        Duration lifetime,
        Set<String> ignoredFields,
        boolean keepsInHistory,
        InstantSource clock,
        NoticeSender notices) {
    /** Answers a submission that did not reach the handler. */
    public interface NoticeSender {
        /** Takes the location that the first submission redirected to, or null. */
        void send(
                FormNotice.Kind kind,
                @Nullable String location,
                HttpServletRequest request,
                HttpServletResponse response)
                throws IOException, ServletException;
    }
}
