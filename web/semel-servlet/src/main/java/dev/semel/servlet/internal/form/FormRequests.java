package dev.semel.servlet.internal.form;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.semel.Call;
import dev.semel.CallContext;
import dev.semel.InProgressException;
import dev.semel.RefusedException;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Status;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.caller.IdentifiedCall;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.servlet.FormNotice.Kind;
import dev.semel.servlet.FormToken;
import dev.semel.servlet.internal.buffer.FormFields;
import dev.semel.servlet.internal.container.FilterLog;
import dev.semel.servlet.internal.container.ServletRequests;
import dev.semel.servlet.internal.container.ServletResponses;
import dev.semel.servlet.internal.exchange.ProtectedExchange;
import dev.semel.servlet.internal.exchange.Route;
import dev.semel.servlet.internal.exchange.Routes;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Serves submitted forms, which carry their key in a token and are refused with pages for people. */
public final class FormRequests {

    private final Routes routes;
    private final Function<HttpServletRequest, Optional<String>> caller;
    private final MemoryBudget budget;
    private final Set<String> ignoredFields = new HashSet<>();

    // Shared with each request's FormContext and PageVisit.
    final FormOptions settings;
    final TokenSigner tokens;
    final Optional<CallContext> context;
    final RenderedPages renderedPages;
    final RedirectLoopDetector redirects = new RedirectLoopDetector(FilterLog.LOG::error);

    /** The reason for a notice, and the location that the first submission redirected to. */
    private record Notice(Kind kind, @Nullable String location) {}

    public FormRequests(
            Semel semel,
            FormOptions settings,
            Routes routes,
            Function<HttpServletRequest, Optional<String>> caller,
            MemoryBudget budget) {
        this.settings = settings;
        this.routes = routes;
        this.caller = caller;
        this.budget = budget;
        this.context = semel.callContext();
        this.renderedPages = new RenderedPages(budget);
        List<String> secrets = settings.secrets().isEmpty() ? List.of(StoredSecret.in(semel)) : settings.secrets();
        this.tokens = new TokenSigner(secrets, settings.lifetime(), settings.clock());
        ignoredFields.addAll(settings.ignoredFields());
        ignoredFields.add(FormToken.FIELD);
    }

    /** Runs the chain, and lets the request's templates use {@link FormToken}. */
    public void offerTokens(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        renderedPages.dropExpired();
        new FormContext(this, request, response).serve(chain);
    }

    public void serve(Route route, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (ServletRequests.isSafe(request)) {
            chain.doFilter(request, response);
            return;
        }
        Optional<Notice> notice;
        try (ProtectedExchange exchange =
                new ProtectedExchange(route, ServletRequests.head(request), request, response, chain, budget)) {
            notice = submit(route, exchange);
        } catch (ProblemException refusal) {
            notice = notice(kindOf(refusal.problem()));
        }
        if (notice.isPresent()) {
            settings.notices().send(notice.get().kind(), notice.get().location(), request, response);
        }
    }

    /** Returns the state of the submission with this key, for a path that {@link #isFormPath} accepts. */
    State stateOf(String form, FormUser user, String key) {
        return statusOf(routes.find(form).orElseThrow(), user.call(key)).state();
    }

    boolean isFormPath(String path) {
        return routes.find(path).filter(Route::isForm).isPresent();
    }

    Optional<String> callerOf(HttpServletRequest request) {
        return caller.apply(request).filter(name -> !name.isBlank());
    }

    /** Returns empty once the request has been answered, or will be. */
    private Optional<Notice> submit(Route route, ProtectedExchange exchange) throws IOException, ServletException {
        HttpServletRequest request = exchange.request();
        String token = request.getParameter(FormToken.FIELD);
        if (token == null || token.isBlank()) {
            return notice(Kind.MISSING);
        }
        FormContext page = FormContext.of(request).orElseThrow();
        String form = ServletRequests.pathOf(request);
        for (FormUser user : page.users()) {
            TokenSigner.Verdict verdict = tokens.check(token, user.name(), form);
            if (verdict instanceof TokenSigner.Valid valid) {
                page.submitted(form, token);
                return run(route, exchange, user.call(valid.key()));
            }
            if (verdict instanceof TokenSigner.Expired expired) {
                return noticeForExpiredForm(route, user.call(expired.key()), expired.remembered());
            }
        }
        return notice(Kind.FOREIGN);
    }

    private Optional<Notice> run(Route route, ProtectedExchange exchange, Call call)
            throws IOException, ServletException {
        Optional<StoredResponse> replay;
        try {
            replay = route.runner()
                    .run(exchange.bind(IdentifiedCall.of(call), headOf(exchange.request()), ignoredFields), exchange);
        } catch (ProblemException refusal) {
            if (refusal.problem() != Problem.KEY_REUSED) {
                throw refusal;
            }
            return noticeForEditedForm(route, call);
        }
        if (replay.isPresent()) {
            if (!replay.get().isReplayable()) {
                return alreadySubmitted(replay);
            }
            exchange.replay(replay.get());
        }
        return Optional.empty();
    }

    /** Reports the state of the first submission, for a token that was first used with other values. */
    private static Optional<Notice> noticeForEditedForm(Route route, Call call) {
        return noticeFor(() -> statusOf(route, call), Kind.IN_PROGRESS);
    }

    /** Cancels an unused token, so that no submission which is still on its way can make the notice false. */
    private static Optional<Notice> noticeForExpiredForm(Route route, Call call, boolean remembered) {
        return remembered
                ? noticeFor(
                        () -> route.runner()
                                .records()
                                .cancel(call)
                                .toCompletableFuture()
                                .join(),
                        Kind.IN_PROGRESS)
                : noticeFor(() -> statusOf(route, call), Kind.EXPIRED);
    }

    private static Optional<Notice> noticeFor(Supplier<Status<StoredResponse>> submission, Kind ifAbsent) {
        try {
            Status<StoredResponse> first = submission.get();
            return switch (first.state()) {
                case COMPLETED -> alreadySubmitted(first.result());
                case IN_DOUBT, INTERRUPTED, PARKED, UNDONE -> notice(Kind.IN_DOUBT);
                case RUNNING, QUEUED -> notice(Kind.IN_PROGRESS);
                case CANCELLED -> notice(Kind.EXPIRED_UNUSED);
                case ABSENT -> notice(ifAbsent);
            };
        } catch (InProgressException openTransaction) {
            return notice(Kind.IN_PROGRESS);
        } catch (RefusedException storeFailed) {
            return notice(Kind.UNAVAILABLE);
        }
    }

    /** Returns the request without what may change between submissions: a CSRF value in the query, or a session ID. */
    private Request headOf(HttpServletRequest request) throws IOException {
        byte[] query = FormFields.ofQuery(request).without(ignoredFields).encode();
        Headers type = Headers.NONE.with("Content-Type", Objects.requireNonNullElse(request.getContentType(), ""));
        return new Request(
                request.getMethod(),
                ServletResponses.escapeToAscii(ServletRequests.pathOf(request)),
                new String(query, ISO_8859_1),
                type);
    }

    private static Status<StoredResponse> statusOf(Route route, Call call) {
        return route.runner().records().status(call).toCompletableFuture().join();
    }

    private static Kind kindOf(Problem problem) {
        return switch (problem) {
            case IN_PROGRESS -> Kind.IN_PROGRESS;
            case OUTCOME_UNKNOWN -> Kind.IN_DOUBT;
            case KEY_CANCELLED -> Kind.EXPIRED_UNUSED;
            case RESPONSE_NOT_STORED -> Kind.ALREADY_SUBMITTED;
            case REQUEST_TOO_LARGE, REQUEST_INVALID -> Kind.UNREADABLE;
            default -> Kind.UNAVAILABLE;
        };
    }

    private static Optional<Notice> alreadySubmitted(Optional<StoredResponse> first) {
        String location = first.map(
                        it -> new Headers(it.headers()).withoutSessionIds().first("Location"))
                .orElse(null);
        return Optional.of(new Notice(Kind.ALREADY_SUBMITTED, location));
    }

    private static Optional<Notice> notice(Kind kind) {
        return Optional.of(new Notice(kind, null));
    }
}
