package dev.semel.gateway.internal.request;

import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.config.ServerUrl;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.http.HttpRules;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Rewrites a client's request for the upstream. */
final class RequestRewriter {
    /** Matches every spelling that some server treats as a {@code ..} segment. */
    private static final Pattern PARENT_SEGMENT =
            Pattern.compile("(?:[/\\\\]|%2f|%5c)(?:\\.|%2e){2}(?:$|[/\\\\;#]|%2f|%5c)", Pattern.CASE_INSENSITIVE);

    /** The gateway sets or answers these itself. Servers in the CGI tradition read an underscore as a hyphen. */
    private static final String[] NOT_COPIED = {
        "Host",
        "Expect",
        "Content-Length",
        "X-Forwarded-For",
        Headers.DOWNSTREAM_KEY,
        "Semel_Downstream-Key",
        "Semel-Downstream_Key",
        "Semel_Downstream_Key"
    };

    private static final Set<String> TRANSFER_CODINGS = Set.of("chunked");

    private final ServerUrl upstream;
    private final String basePath;
    private final boolean preserveHost;
    private final String scheme;
    private final List<String> requiredHeaders = new ArrayList<>();

    RequestRewriter(RouteConfig config, String scheme) {
        this.upstream = config.get(SettingTable.UPSTREAM);
        this.basePath = upstream.basePath();
        this.preserveHost = config.preservesHost();
        this.scheme = scheme;
        HttpRules rules = config.rules();
        requiredHeaders.add(rules.keyHeader());
        rules.callerHeader().ifPresent(requiredHeaders::add);
        requiredHeaders.addAll(rules.credentialHeaders());
        rules.credentialCookies().filter(names -> !names.isEmpty()).ifPresent(names -> requiredHeaders.add("Cookie"));
        requiredHeaders.addAll(rules.fallbackCredentialHeaders());
        requiredHeaders.addAll(rules.fingerprintHeaders());
        requiredHeaders.replaceAll(name -> name.toLowerCase(Locale.ROOT));
    }

    /** Refuses a request that cannot be forwarded safely. */
    void check(Request request) {
        String path = request.path();
        boolean wholeServer = path.equals("*") && request.method().equals("OPTIONS");
        if (request.method().equals("CONNECT") || !(path.startsWith("/") || wholeServer)) {
            throw Problem.REQUEST_INVALID.refusal(
                    "This is a reverse proxy. Ask it for a path that starts with a slash.");
        }
        if (!TRANSFER_CODINGS.containsAll(request.headers().tokens("Transfer-Encoding"))) {
            throw Problem.REQUEST_INVALID.refusal(
                    "The only transfer coding supported is chunked. Compress with Content-Encoding instead.");
        }
        Set<String> hopByHop = request.headers().tokens("Connection");
        if (!hopByHop.isEmpty() && !Collections.disjoint(hopByHop, requiredHeaders)) {
            throw Problem.REQUEST_INVALID.refusal("The Connection header names a header that the service must see,"
                    + " such as the key or a credential. Leave that name out.");
        }
        if (!basePath.isEmpty() && PARENT_SEGMENT.matcher(path).find()) {
            throw Problem.REQUEST_INVALID.refusal("The path has a .. segment. Send the path without it.");
        }
    }

    String target(Request request) {
        if (request.path().equals("*")) {
            return "*";
        }
        return escape(basePath + request.path() + (request.query() == null ? "" : "?" + request.query()));
    }

    /** Keeps the host and the scheme that a proxy in front has forwarded, because it saw the client's own request. */
    Headers headers(ClientExchange exchange) {
        Headers sent = exchange.request().headers();
        String host = sent.first("Host");
        List<String> proxies = sent.all("X-Forwarded-For");
        String client = exchange.clientAddress();
        Headers headers = sent.endToEnd()
                .without(NOT_COPIED)
                .with("Host", preserveHost && host != null ? host : upstream.authority())
                .with("X-Forwarded-For", proxies.isEmpty() ? client : String.join(", ", proxies) + ", " + client);
        if (host != null && headers.first("X-Forwarded-Host") == null) {
            headers = headers.with("X-Forwarded-Host", host);
        }
        return headers.first("X-Forwarded-Proto") == null ? headers.with("X-Forwarded-Proto", scheme) : headers;
    }

    /** Some clients send raw UTF-8. It arrives as one character for each byte, and would be encoded a second time. */
    private static String escape(String target) {
        StringBuilder ascii = new StringBuilder(target.length());
        for (int i = 0; i < target.length(); i++) {
            char c = target.charAt(i);
            if (c > ' ' && c <= '~') {
                ascii.append(c);
            } else {
                ascii.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) c));
            }
        }
        return ascii.toString();
    }
}
