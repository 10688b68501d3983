package dev.semel.spring.internal.web;

import dev.semel.servlet.FormToken;
import jakarta.servlet.http.HttpServletRequest;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.web.util.HtmlUtils;
import org.thymeleaf.context.ITemplateContext;
import org.thymeleaf.context.IWebContext;
import org.thymeleaf.dialect.AbstractProcessorDialect;
import org.thymeleaf.model.AttributeValueQuotes;
import org.thymeleaf.model.IModel;
import org.thymeleaf.model.IModelFactory;
import org.thymeleaf.model.IProcessableElementTag;
import org.thymeleaf.processor.IProcessor;
import org.thymeleaf.processor.element.AbstractElementTagProcessor;
import org.thymeleaf.processor.element.IElementTagStructureHandler;
import org.thymeleaf.standard.StandardDialect;
import org.thymeleaf.templatemode.TemplateMode;
import org.thymeleaf.web.servlet.IServletWebExchange;

/** Adds the token field to each Thymeleaf form that posts to a protected path. */
public final class FormTokenDialect extends AbstractProcessorDialect {

    /** Runs after the standard dialect, which evaluates {@code th:action}. */
    public FormTokenDialect() {
        super("Semel", "semel", StandardDialect.PROCESSOR_PRECEDENCE + 1);
    }

    @Override
    public Set<IProcessor> getProcessors(String prefix) {
        return Set.of(new Form());
    }

    private static final class Form extends AbstractElementTagProcessor {
        private static final Pattern ABSOLUTE =
                Pattern.compile("(?i)\\s*(?:[a-z][a-z0-9+.-]*:)?//(\\[[^]]*]|[^/?#:]*)");

        Form() {
            super(TemplateMode.HTML, null, "form", false, null, false, 0);
        }

        @Override
        protected void doProcess(
                ITemplateContext context, IProcessableElementTag form, IElementTagStructureHandler page) {
            if ("post".equalsIgnoreCase(form.getAttributeValue("method"))
                    && context instanceof IWebContext web
                    && web.getExchange() instanceof IServletWebExchange exchange
                    && exchange.getNativeRequestObject() instanceof HttpServletRequest request) {
                String action =
                        HtmlUtils.htmlUnescape(Objects.requireNonNullElse(form.getAttributeValue("action"), ""));
                if (staysOnSite(action, request)) {
                    FormToken.issue(request, action)
                            .ifPresent(token -> page.insertImmediatelyAfter(field(context, token), false));
                }
            }
        }

        /** Another site's form may happen to have the same path, and must not be given the token. */
        private static boolean staysOnSite(String action, HttpServletRequest request) {
            Matcher absolute = ABSOLUTE.matcher(action);
            return !absolute.lookingAt() || absolute.group(1).equalsIgnoreCase(request.getServerName());
        }

        private static IModel field(ITemplateContext context, String token) {
            Map<String, String> attributes = new LinkedHashMap<>();
            attributes.put("type", "hidden");
            attributes.put("name", FormToken.FIELD);
            attributes.put("value", token);
            IModelFactory models = context.getModelFactory();
            return models.createModel(
                    models.createStandaloneElementTag("input", attributes, AttributeValueQuotes.DOUBLE, false, true));
        }
    }
}
