package dev.semel.http.internal.recording;

import dev.semel.Call;
import dev.semel.Status;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.caller.IdentifiedCall;
import dev.semel.http.internal.fingerprint.NormalizedTarget;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a client follow a redirect that keeps its method, body and key.
 *
 * <p>A redirect to another spelling of the same target, such as with a trailing slash, asks for the same request again.
 * So nothing was done, and the key is free. Any other redirect may come after the handler has acted, so it is stored
 * like any response. If it leads to another path, and so to another handler, the request that follows it gets its own
 * record.
 */
public final class Redirects {
    /** Holds the path and query of the request that may follow a stored redirect. It is never sent. */
    static final String LEADS_TO = "Semel-Leads-To";

    private static final int MAX_HOPS = 5;
    private static final List<String> HOST_HEADERS = List.of("Host", "X-Forwarded-Host", Headers.AUTHORITY);

    private final boolean comparesQuery;

    public Redirects(HttpRules rules) {
        this.comparesQuery = rules.comparesQuery();
    }

    /**
     * Returns whether the response tells the client to send the same request again, to another spelling of its target.
     *
     * @param request as the handler saw it, with {@code X-Forwarded-Proto} if it was sent over TLS
     */
    boolean asksToRepeat(Request request, Response response) {
        // Clients turn a POST into a GET after a 301, and some handlers answer that after they have acted.
        boolean moved = response.status() == 301 && !request.method().equals("POST");
        URI location = moved || keepsMethod(response.status()) ? locationOf(response, request) : null;
        if (location == null || !isAt(pathOf(location), location.getRawQuery(), request)) {
            return false;
        }
        boolean pathIsSpelledDifferently =
                pathsOf(request).map(NormalizedTarget::escape).noneMatch(pathOf(location)::equals);
        return pathIsSpelledDifferently
                || (!moved
                        && (isSpelledDifferently(location.getRawQuery(), request.query())
                                || leavesOrigin(location, request)));
    }

    /** Returns the value of {@link #LEADS_TO}, or null unless the response redirects the request to another path. */
    static @Nullable String leadsTo(Request request, Response response) {
        URI location = keepsMethod(response.status()) ? locationOf(response, request) : null;
        if (location == null) {
            return null;
        }
        String path = pathOf(location);
        String target = location.getRawQuery() == null ? path : path + "?" + location.getRawQuery();
        boolean samePath = pathsOf(request)
                .map(own -> NormalizedTarget.of(own, null))
                .anyMatch(NormalizedTarget.of(path, null)::equals);
        return samePath || !Headers.isValue(target) ? null : target;
    }

    /**
     * Returns the caller of the separate record for a request that was refused as {@code key-reused}. It is empty
     * unless the key's stored redirects lead to the request's target.
     */
    public CompletionStage<Optional<String>> callerAfterRedirects(
            IdentifiedCall call, Request request, Function<Call, CompletionStage<Status<StoredResponse>>> status) {
        return follow(call, 0, request, status);
    }

    private CompletionStage<Optional<String>> follow(
            IdentifiedCall call,
            int hops,
            Request request,
            Function<Call, CompletionStage<Status<StoredResponse>>> status) {
        Call asked = hops == 0 ? call.call() : call.call().caller(callerAfter(hops, call));
        return status.apply(asked).thenCompose(found -> {
            String target = found.result()
                    .map(stored -> new Headers(stored.headers()).first(LEADS_TO))
                    .orElse(null);
            if (target == null || hops == MAX_HOPS) {
                return CompletableFuture.completedFuture(Optional.empty());
            }
            String[] parts = target.split("\\?", 2);
            return isAt(parts[0], parts.length > 1 ? parts[1] : null, request)
                    ? CompletableFuture.completedFuture(Optional.of(callerAfter(hops + 1, call)))
                    : follow(call, hops + 1, request, status);
        });
    }

    /** Returns a caller that no other HTTP record has. It is part of a record's id, so it must never change. */
    private static String callerAfter(int hops, IdentifiedCall call) {
        return "redirect " + hops + " of " + call.caller();
    }

    private static boolean keepsMethod(int status) {
        return status == 307 || status == 308;
    }

    /** Returns whether this is the request's target. The host is ignored, as it is in the fingerprint. */
    private boolean isAt(String path, @Nullable String query, Request request) {
        return pathsOf(request).map(own -> targetOf(own, request.query())).anyMatch(targetOf(path, query)::equals);
    }

    /** Returns the request's path, and the client's if a proxy in front has removed a prefix. */
    private static Stream<String> pathsOf(Request request) {
        String prefix = request.headers().first("X-Forwarded-Prefix");
        return prefix == null ? Stream.of(request.path()) : Stream.of(request.path(), prefix + request.path());
    }

    private static String pathOf(URI location) {
        return location.getRawPath().isEmpty() ? "/" : location.getRawPath();
    }

    private static boolean isSpelledDifferently(@Nullable String query, @Nullable String sent) {
        return query != null
                && sent != null
                && !query.equals(NormalizedTarget.escape(sent))
                && NormalizedTarget.of("/", query).equals(NormalizedTarget.of("/", sent));
    }

    /** Returns whether the location is on another host, or asks for TLS where the request had none. */
    private static boolean leavesOrigin(URI location, Request request) {
        String authority = location.getRawAuthority();
        if (authority == null) {
            return false;
        }
        Headers headers = request.headers();
        String host = authority.toLowerCase(Locale.ROOT).replaceFirst(":(80|443)$", "");
        return HOST_HEADERS.stream()
                        .flatMap(name -> headers.tokens(name).stream())
                        .noneMatch(own -> own.equals(host) || own.equalsIgnoreCase(authority))
                || ("https".equalsIgnoreCase(location.getScheme())
                        && !headers.tokens("X-Forwarded-Proto").contains("https"));
    }

    private NormalizedTarget targetOf(String path, @Nullable String query) {
        return NormalizedTarget.of(path, comparesQuery ? query : null);
    }

    /** Returns the resolved {@code Location}, or null if none has a path. It has a host only if the header does. */
    private static @Nullable URI locationOf(Response response, Request request) {
        String location = response.headers().first("Location");
        if (location == null) {
            return null;
        }
        try {
            // URI.resolve drops the last segment for a bare query or nothing at all, which clients do not.
            String reference = location.isEmpty() || location.startsWith("?") ? request.path() + location : location;
            URI resolved = new URI("file://" + NormalizedTarget.escape(request.path()))
                    .resolve(new URI(NormalizedTarget.escape(reference)));
            return resolved.getRawPath() == null ? null : resolved;
        } catch (URISyntaxException malformed) {
            return null;
        }
    }
}
