package dev.semel.servlet;

import dev.semel.Call;
import dev.semel.RefusedException;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.caller.CallerIdentifier;
import dev.semel.http.internal.caller.IdentifiedCall;
import dev.semel.http.internal.control.ControlRequest;
import dev.semel.http.internal.limit.LogLimit;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.recording.Redirects;
import dev.semel.http.internal.recording.RefusedHeader;
import dev.semel.servlet.internal.RequestHeads;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Serves API requests, which carry their key in a header and are refused with problem responses. */
final class KeyedRequests {
    private final CallerIdentifier identity;
    private final Redirects redirects;
    private final Callers callers;
    private final Budget budget;
    private final LogLimit refusalLines = new LogLimit();

    KeyedRequests(HttpRules rules, Callers callers, Budget budget) {
        this.identity = new CallerIdentifier(rules);
        this.redirects = new Redirects(rules);
        this.callers = callers;
        this.budget = budget;
    }

    void serve(Route route, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Request head = RequestHeads.of(request);
        try {
            Optional<String> key = route.admission().key(head);
            Guard guard = key.isPresent() ? route.guard() : route.keyless();
            if (guard == null || Wire.isSafe(request)) {
                chain.doFilter(request, response);
                return;
            }
            IdentifiedCall call = key.isPresent()
                    ? identify(key.get(), request, head)
                    : IdentifiedCall.of(Call.of(UUID.randomUUID().toString()).caller("keyless"));
            Exchange exchange = Exchange.open(route, request, response, chain, budget);
            try {
                Optional<StoredResponse> replay = run(guard, call, exchange);
                if (replay.isPresent()) {
                    exchange.replay(replay.get());
                }
            } finally {
                exchange.leave();
            }
        } catch (ProblemException refusal) {
            if (refusal.problem() == Problem.CREDENTIAL_CHANGED && refusalLines.allows()) {
                IdempotencyFilter.LOG.warn(
                        "{} was refused as credential-changed. {}",
                        Wire.ascii(head.toString()),
                        identity.explainRefusal(head, callers.of(request)));
            }
            Wire.send(RefusedHeader.nameIn(refusal.response(), head), response);
        }
    }

    /** A key is not reused by the request that follows its stored redirect. */
    private Optional<StoredResponse> run(Guard guard, IdentifiedCall call, Exchange exchange)
            throws IOException, ServletException {
        Call bound = exchange.bind(call, exchange.head(), Set.of());
        try {
            return guard.run(bound, exchange);
        } catch (ProblemException refusal) {
            if (refusal.problem() != Problem.KEY_REUSED) {
                throw refusal;
            }
            String caller = callerAfterRedirects(guard, call, exchange.head()).orElseThrow(() -> refusal);
            return guard.run(bound.caller(caller), exchange);
        }
    }

    private Optional<String> callerAfterRedirects(Guard guard, IdentifiedCall call, Request head) {
        try {
            return redirects
                    .callerAfterRedirects(call, head, asked -> CompletableFuture.completedFuture(guard.status(asked)))
                    .toCompletableFuture()
                    .join();
        } catch (RefusedException | CompletionException failure) {
            throw ProblemException.translate(failure) instanceof ProblemException refusal ? refusal : failure;
        }
    }

    /** Returns false, and does nothing, if the request is not a status query. Any guard sees the records of all paths. */
    boolean answerStatusQuery(HttpServletRequest request, HttpServletResponse response, Guard guard)
            throws IOException {
        String uri = request.getRequestURI();
        String context = request.getContextPath();
        String path = uri.startsWith(context) ? uri.substring(context.length()) : uri;
        try {
            Optional<String> key = ControlRequest.key(new Request(request.getMethod(), path, null, Headers.NONE));
            if (key.isEmpty()) {
                return false;
            }
            Call call = identify(key.get(), request, RequestHeads.of(request)).call();
            Wire.send(ControlRequest.response(guard.status(call)), response);
        } catch (RefusedException refused) {
            Wire.send(ProblemException.of(refused.reason()).response(), response);
        } catch (ProblemException refusal) {
            Wire.send(refusal.response(), response);
        }
        return true;
    }

    private IdentifiedCall identify(String key, HttpServletRequest request, Request head) {
        return identity.identify(Call.of(key), callers.withTenant(head, request), callers.of(request));
    }
}
