package dev.semel.check.internal.checks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.check.internal.http.Exchange;
import dev.semel.check.internal.http.Header;
import dev.semel.check.internal.http.Request;
import java.net.URI;
import java.net.URLEncoder;
import java.util.List;

/**
 * A place where the routes under {@code /_semel/keys/} may be.
 *
 * @param mount the start of the request's path that also comes before those routes, such as a context path
 */
record CancelRoute(Plan plan, String mount) {
    static final int MAX_PLACES = 2;

    /** Returns the root, and the first segment of the request's path if it has more. */
    static List<CancelRoute> placesFor(Plan plan) {
        int slash = pathOf(plan).indexOf('/', 1);
        CancelRoute root = new CancelRoute(plan, "");
        return slash < 2
                ? List.of(root)
                : List.of(root, new CancelRoute(plan, pathOf(plan).substring(0, slash)));
    }

    /** Returns the state that one of the routes answered, or the empty string. */
    static String stateIn(Exchange exchange) {
        return exchange.status() == 200 ? exchange.response().member("state") : "";
    }

    /** Returns the GET that asks about this request's key. */
    Request status(Request keyed) {
        return to("GET", keyed, query());
    }

    /** Returns the POST that cancels this request's key. It has the credentials, but no key header and no body. */
    Request cancel(Request keyed) {
        String query = query() + "&header=" + encode(plan.keyHeader());
        return to("POST", keyed, "/cancel" + query).with(List.of(new Header("Content-Type", "application/json")));
    }

    private Request to(String method, Request keyed, String rest) {
        String key = keyed.header(plan.keyHeader()).orElseThrow().replace("\"", "");
        URI url = URI.create(keyed.origin() + mount + "/_semel/keys/" + key + rest);
        return new Request(method, url, plan.request().reading("GET").headers(), new byte[0]);
    }

    /** Names the request's route, for a server whose routes have different keys. */
    private String query() {
        return "?path=" + encode(pathOf(plan).substring(mount.length())) + "&method="
                + encode(plan.request().method());
    }

    private static String pathOf(Plan plan) {
        return plan.request().target().split("\\?", 2)[0];
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
