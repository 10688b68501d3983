package dev.semel.servlet;

import dev.semel.Semel;
import dev.semel.TransactionBoundary;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.control.CancelAllowance;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.setting.PathPattern;
import dev.semel.servlet.internal.container.ServletRequests;
import dev.semel.servlet.internal.exchange.CallerLookup;
import dev.semel.servlet.internal.exchange.CallerWatch;
import dev.semel.servlet.internal.exchange.ControlRoutes;
import dev.semel.servlet.internal.exchange.DispatchTracker;
import dev.semel.servlet.internal.exchange.ErrorPage;
import dev.semel.servlet.internal.exchange.HandlerContext;
import dev.semel.servlet.internal.exchange.KeyedRequests;
import dev.semel.servlet.internal.exchange.Route;
import dev.semel.servlet.internal.exchange.Routes;
import dev.semel.servlet.internal.form.FormRequests;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes a retried request take effect once: an API request by its {@code Idempotency-Key} header, and a browser form by
 * its {@link FormToken}.
 *
 * <pre>{@code
 * IdempotencyFilter.builder(semel)
 *         .path("/api/orders/**", Protection.transactional().requireKey(true))
 *         .form("/checkout")
 *         .build()
 *         .register(servletContext);
 * }</pre>
 *
 * <p>It belongs after authentication, because the caller is the principal. It must support asynchronous requests and be
 * mapped to {@code /*} for the {@link #dispatcherTypes()}, as {@link #register} does. Needs Servlet 6.0 or later.
 * Thread-safe.
 */
public final class IdempotencyFilter implements Filter {
    private final Routes routes;
    private final KeyedRequests keyed;
    private final @Nullable FormRequests forms;
    private final @Nullable ControlRoutes controlRoutes;

    /** A pattern as it was declared. Without a protection, its paths are excluded. */
    private record DeclaredPath(
            PathPattern pattern, @Nullable Protection protection, boolean form) {}

    private IdempotencyFilter(Builder builder) {
        MemoryBudget budget = MemoryBudget.forFilter(builder.bufferBudget);
        routes =
                new Routes(builder.paths.stream().map(builder::entry).toList(), builder.route(builder.defaults, false));
        CallerLookup callers = new CallerLookup(
                builder.declaresCaller ? builder.caller : null,
                builder.semel.callContext().orElse(null),
                builder.tenant);
        CancelAllowance cancellations = new CancelAllowance();
        CallerWatch watch = new CallerWatch(builder.rules, callers);
        keyed = new KeyedRequests(builder.rules, callers, watch, budget, cancellations);
        forms = builder.paths.stream().anyMatch(DeclaredPath::form)
                ? new FormRequests(builder.semel, builder.forms.options(), routes, builder.caller, budget)
                : null;
        controlRoutes =
                builder.statusRoute ? new ControlRoutes(builder.semel, routes, keyed, watch, cancellations) : null;
        builder.semel.checkKeyScope(StoredResponse.OPERATION, builder.keyScope());
    }

    /** Returns a builder for a filter that keeps its records with {@code semel}. */
    public static Builder builder(Semel semel) {
        return new Builder(semel);
    }

    /**
     * Returns the dispatcher types that the filter must be mapped for: requests, asynchronous dispatches and errors.
     */
    public static EnumSet<DispatcherType> dispatcherTypes() {
        return EnumSet.of(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR);
    }

    /**
     * Adds this filter to an application that is starting, after the filters that it has so far.
     *
     * @throws IllegalStateException if the application has one already, or has started
     */
    public void register(ServletContext context) {
        FilterRegistration.Dynamic registration = context.addFilter("semel", this);
        if (registration == null) {
            throw new IllegalStateException("This application has a filter named semel already. Register only one");
        }
        registration.setAsyncSupported(true);
        registration.addMappingForUrlPatterns(dispatcherTypes(), true, "/*");
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (!(request instanceof HttpServletRequest in && response instanceof HttpServletResponse out)) {
            chain.doFilter(request, response);
            return;
        }
        switch (request.getDispatcherType()) {
            case REQUEST -> enter(in, out, chain);
            case ASYNC -> DispatchTracker.resume(in, out, chain);
            case ERROR -> ErrorPage.render(in, out, chain);
            default -> chain.doFilter(request, response);
        }
    }

    private void enter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (forms == null) {
            serve(request, response, chain);
        } else {
            forms.offerTokens(
                    request, response, (in, out) -> serve((HttpServletRequest) in, (HttpServletResponse) out, chain));
        }
    }

    private void serve(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (controlRoutes != null && controlRoutes.answer(request, response)) {
            return;
        }
        Route route = routes.find(ServletRequests.pathOf(request)).orElse(null);
        if (route == null || HandlerContext.of(request).isPresent()) {
            chain.doFilter(request, response);
        } else if (forms != null && route.isForm()) {
            forms.serve(route, request, response, chain);
        } else {
            keyed.serve(route, request, response, chain);
        }
    }

    /**
     * Builds an {@link IdempotencyFilter}. Not thread-safe.
     *
     * <p>A pattern is a path within the application, where {@code *} matches any part of one segment and a final {@code
     * /**} any number of segments. The first pattern that matches a request is used. Each method throws {@link
     * IllegalArgumentException} for an invalid value.
     */
    public static final class Builder {
        private final Semel semel;
        private final List<DeclaredPath> paths = new ArrayList<>();
        private HttpRules rules = HttpRules.defaults();
        private Protection defaults = Protection.leased();
        private FormSettings forms = FormSettings.defaults();
        private Function<HttpServletRequest, Optional<String>> caller =
                request -> Optional.ofNullable(request.getUserPrincipal()).map(Principal::getName);
        private boolean declaresCaller;
        private Function<HttpServletRequest, Optional<String>> tenant = request -> Optional.empty();
        private @Nullable TransactionBoundary boundary;
        private @Nullable ReplayCheck replayCheck;
        private long bufferBudget = Runtime.getRuntime().maxMemory() / 4;
        private boolean statusRoute = true;

        private Builder(Semel semel) {
            this.semel = Objects.requireNonNull(semel, "semel");
        }

        /**
         * Sets the key header, the meaning of statuses and the size limits. The default is {@link
         * HttpRules#defaults()}.
         */
        public Builder rules(HttpRules rules) {
            this.rules = Objects.requireNonNull(rules, "rules");
            return this;
        }

        /** Sets the protection of paths that match no pattern. The default is {@link Protection#leased()}. */
        public Builder defaults(Protection protection) {
            this.defaults = Objects.requireNonNull(protection, "protection");
            return this;
        }

        /** Protects the requests to these paths that have a key. */
        public Builder path(String pattern, Protection protection) {
            return add(pattern, Objects.requireNonNull(protection, "protection"), false);
        }

        /** Leaves every request to these paths unprotected, even if it has a key. */
        public Builder exclude(String pattern) {
            return add(pattern, null, false);
        }

        /** Calls {@link #form(String, Protection)} with {@link Protection#leased()}. */
        public Builder form(String pattern) {
            return form(pattern, Protection.leased());
        }

        /** Makes these paths the actions of browser forms: whatever is submitted to them needs a {@link FormToken}. */
        public Builder form(String pattern, Protection protection) {
            return add(pattern, Objects.requireNonNull(protection, "protection"), true);
        }

        /** Sets the settings that all forms share. The default is {@link FormSettings#defaults()}. */
        public Builder forms(FormSettings settings) {
            this.forms = Objects.requireNonNull(settings, "settings");
            return this;
        }

        /**
         * Sets the function that returns a request's caller, or empty for an anonymous one. The name must be unique
         * across tenants, because no header is compared in addition. The default is the caller of the {@link
         * dev.semel.CallContext}, or else the principal's name together with the request's other headers.
         */
        public Builder caller(Function<HttpServletRequest, Optional<String>> caller) {
            this.caller = Objects.requireNonNull(caller, "caller");
            this.declaresCaller = true;
            return this;
        }

        /**
         * Binds each keyed request to its tenant, so that another tenant is refused its key. This is for an application
         * that has no {@link dev.semel.CallContext}, which would give each tenant keys of its own.
         */
        public Builder tenant(Function<HttpServletRequest, Optional<String>> tenant) {
            this.tenant = Objects.requireNonNull(tenant, "tenant");
            return this;
        }

        /** Runs transactional paths in the application's own transactions. By default Semel opens them. */
        public Builder transactions(TransactionBoundary boundary) {
            this.boundary = Objects.requireNonNull(boundary, "boundary");
            return this;
        }

        /**
         * Sets a check that must allow each replay. By default only the filters before this one can refuse a replay.
         */
        public Builder replayCheck(ReplayCheck check) {
            this.replayCheck = Objects.requireNonNull(check, "check");
            return this;
        }

        /** Sets the memory that all buffered bodies may take: at least 1 MiB, and a quarter of the heap by default. */
        public Builder bufferBudget(long bytes) {
            if (bytes < 1 << 20) {
                throw new IllegalArgumentException("The buffer limit is at least 1 MiB, not " + bytes + " bytes");
            }
            this.bufferBudget = bytes;
            return this;
        }

        /** Sets whether the filter answers {@code GET /_semel/keys/{key}} and {@code POST /_semel/keys/{key}/cancel}. It does by default. */
        public Builder statusRoute(boolean answers) {
            this.statusRoute = answers;
            return this;
        }

        /** Returns whether any path so far has a resolver. */
        public boolean hasResolver() {
            return defaults.hasResolver()
                    || paths.stream().map(DeclaredPath::protection).anyMatch(it -> it != null && it.hasResolver());
        }

        /**
         * Returns the filter.
         *
         * @throws IllegalStateException if a path is transactional and the store is not a SQL database; if forms have
         *     no secret and none can be read from the store; or if a {@link #caller} function or a caller header was
         *     added or removed while requests are recorded (see {@link Semel#checkKeyScope})
         */
        public IdempotencyFilter build() {
            return new IdempotencyFilter(this);
        }

        /** Describes how keys are scoped. The store keeps a digest of this text, so it must not change. */
        private String keyScope() {
            return (declaresCaller ? "a caller function" : "the principal")
                    + rules.callerHeader()
                            .map(name -> ", or else " + name.toLowerCase(Locale.ROOT))
                            .orElse("");
        }

        private Builder add(String pattern, @Nullable Protection protection, boolean form) {
            PathPattern parsed = PathPattern.forFilter(pattern);
            for (DeclaredPath earlier : paths) {
                if (earlier.pattern().covers(pattern)) {
                    throw new IllegalArgumentException("The path pattern " + pattern + " would never apply, because "
                            + earlier.pattern() + " comes first and covers it. Put the narrower one first");
                }
            }
            paths.add(new DeclaredPath(parsed, protection, form));
            return this;
        }

        private Routes.Entry entry(DeclaredPath path) {
            return new Routes.Entry(
                    path.pattern(), Optional.ofNullable(path.protection()).map(it -> route(it, path.form())));
        }

        private Route route(Protection protection, boolean form) {
            Protection applied = form ? protection.forForms(forms.options()) : protection;
            return Route.of(semel, applied.options(rules, form), boundary, replayCheck);
        }
    }
}
