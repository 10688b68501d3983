package dev.semel.servlet.internal.exchange;

import dev.semel.Call;
import dev.semel.RefusedException;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.caller.Caller;
import dev.semel.http.internal.caller.CallerIdentifier;
import dev.semel.http.internal.caller.IdentifiedCall;
import dev.semel.http.internal.control.CancelAllowance;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.recording.Redirects;
import dev.semel.http.internal.recording.RefusedHeader;
import dev.semel.internal.LogLimit;
import dev.semel.servlet.internal.container.FilterLog;
import dev.semel.servlet.internal.container.ServletRequests;
import dev.semel.servlet.internal.container.ServletResponses;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/** Serves API requests, which carry their key in a header and are refused with problem responses. */
public final class KeyedRequests {
    /** How far over the request limit a refused body may be and still be read to its end. */
    private static final long EXTRA_DISCARD_BYTES = 2 << 20;

    private final CallerIdentifier identity;
    private final Redirects redirects;
    private final CallerLookup callers;
    private final CallerWatch watch;
    private final MemoryBudget budget;
    private final CancelAllowance cancellations;
    private final LogLimit logLimit = new LogLimit(5);

    public KeyedRequests(
            HttpRules rules,
            CallerLookup callers,
            CallerWatch watch,
            MemoryBudget budget,
            CancelAllowance cancellations) {
        this.identity = new CallerIdentifier(rules);
        this.redirects = new Redirects(rules);
        this.callers = callers;
        this.watch = watch;
        this.budget = budget;
        this.cancellations = cancellations;
    }

    public void serve(Route route, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (ServletRequests.isSafe(request)) {
            chain.doFilter(request, response);
            return;
        }
        Request head = ServletRequests.head(request);
        try {
            Optional<String> key = route.admission().key(head);
            HandlerRunner runner = key.isPresent() ? route.runner() : route.keyless();
            if (runner == null) {
                chain.doFilter(request, response);
                return;
            }
            IdentifiedCall call = key.isPresent()
                    ? identify(key.get(), request, head)
                    : IdentifiedCall.of(Call.of(UUID.randomUUID().toString()).caller("keyless"));
            try (ProtectedExchange exchange = new ProtectedExchange(route, head, request, response, chain, budget)) {
                Optional<StoredResponse> replay = run(runner, call, exchange);
                if (replay.isPresent()) {
                    exchange.replay(replay.get());
                } else if (key.isPresent() && response.getStatus() < 400) {
                    cancellations.addOne();
                }
            }
        } catch (ProblemException refusal) {
            if (refusal.problem() == Problem.CREDENTIAL_CHANGED && logLimit.allows()) {
                FilterLog.LOG.warn(
                        "{} was refused as credential-changed. {}",
                        ServletResponses.escapeToAscii(head.toString()),
                        identity.explainRefusal(head, callers.of(request)));
            }
            ServletResponses.send(RefusedHeader.nameIn(refusal.response(), head), response);
            discardBody(request, response, route.options().rules().maxRequestBytes() + EXTRA_DISCARD_BYTES);
        }
    }

    /**
     * Reads what is left of a refused body. Jetty would close the connection instead, and a client that is still
     * sending would get a broken pipe and not the refusal. A client that waits for 100 Continue sends no body.
     */
    private static void discardBody(HttpServletRequest request, HttpServletResponse response, long maxBytes) {
        try {
            if (request.getHeader("Expect") == null
                    && request.getContentLengthLong() <= maxBytes
                    && !request.getInputStream().isFinished()) {
                response.flushBuffer();
                long discarded = request.getInputStream().skip(maxBytes);
                FilterLog.LOG.debug("Discarded {} bytes of a refused body", discarded);
            }
        } catch (IOException | IllegalStateException unreadable) {
            FilterLog.LOG.debug("The rest of a refused body could not be read: {}", unreadable.toString());
        }
    }

    /** Runs the call. A request that follows the key's stored redirect gets its own record, and not key-reused. */
    private Optional<StoredResponse> run(HandlerRunner runner, IdentifiedCall call, ProtectedExchange exchange)
            throws IOException, ServletException {
        Call bound = exchange.bind(call, exchange.head(), Set.of());
        try {
            return runner.run(bound, exchange);
        } catch (ProblemException refusal) {
            if (refusal.problem() != Problem.KEY_REUSED) {
                throw refusal;
            }
            String caller = await(() -> redirects.callerAfterRedirects(call, exchange.head(), runner.records()::status))
                    .orElseThrow(() -> refusal);
            return runner.run(bound.caller(caller), exchange);
        }
    }

    /** Waits for the store, and throws its refusal as a problem. */
    static <T> T await(Supplier<CompletionStage<T>> read) {
        try {
            return read.get().toCompletableFuture().join();
        } catch (RefusedException | CompletionException failure) {
            throw ProblemException.translate(failure) instanceof ProblemException refusal ? refusal : failure;
        }
    }

    IdentifiedCall identify(String key, HttpServletRequest request, Request head) {
        Caller caller = callers.of(request);
        watch.observe(caller);
        return identity.identify(Call.of(key), callers.withTenant(head, request), caller);
    }
}
