package dev.semel.shop;

import dev.semel.servlet.FormNotice;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.springframework.stereotype.Component;
import org.thymeleaf.spring6.view.ThymeleafViewResolver;

/** Shows Semel's notices, such as "already submitted", as pages of the shop. */
@Component
class Notices implements FormNotice.Renderer {
    private final ThymeleafViewResolver views;

    Notices(ThymeleafViewResolver views) {
        this.views = views;
    }

    @Override
    public void render(FormNotice notice, HttpServletRequest request, HttpServletResponse response)
            throws ServletException {
        try {
            Objects.requireNonNull(views.resolveViewName("notice", Locale.ENGLISH))
                    .render(Map.of("notice", notice), request, response);
        } catch (Exception e) {
            throw new ServletException("The notice could not be shown", e);
        }
    }
}
