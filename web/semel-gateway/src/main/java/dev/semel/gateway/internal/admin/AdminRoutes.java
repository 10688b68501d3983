package dev.semel.gateway.internal.admin;

import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.util.Map;
import java.util.function.Function;

/** Routes each request to the admin port and checks its access. Runs on the event loop, and passes blocking work to a pool. */
final class AdminRoutes {
    private final AdminResponse page = AdminResponse.file("console.html", "text/html");
    private final Map<String, AdminResponse> assets = Map.of(
            "/console.css", AdminResponse.file("console.css", "text/css"),
            "/console.js", AdminResponse.file("console.js", "text/javascript"),
            "/chart.js", AdminResponse.file("chart.js", "text/javascript"),
            "/records.js", AdminResponse.file("records.js", "text/javascript"),
            "/page.js", AdminResponse.file("page.js", "text/javascript"),
            "/icon.svg", AdminResponse.file("icon.svg", "image/svg+xml"));

    // Two pools, so that a console that waits for a slow store never delays a scrape.
    private final WorkerPool metricsPool = new WorkerPool("semel-metrics", 1);
    private final WorkerPool consolePool = new WorkerPool("semel-console", 3);

    private final AccessControl access;
    private final GatewayMeters metrics;
    private final ReadinessProbe readiness;
    private final ConsoleApi api;

    AdminRoutes(AccessControl access, GatewayMeters metrics, ReadinessProbe readiness, ConsoleApi api) {
        this.access = access;
        this.metrics = metrics;
        this.readiness = readiness;
        this.api = api;
    }

    Future<AdminResponse> answer(HttpServerRequest request) {
        String path = String.valueOf(request.path());
        if (path.startsWith("/api/")) {
            return api(request, path);
        }
        requireMethod(request, HttpMethod.GET);
        return switch (path) {
            case "/healthz" -> Future.succeededFuture(AdminResponse.text(200, "ok"));
            case "/readyz" -> readiness.check();
            default -> document(request, path);
        };
    }

    void close() {
        metricsPool.close();
        consolePool.close();
    }

    private Future<AdminResponse> document(HttpServerRequest request, String path) {
        access.checkHost(request.headers());
        if (path.equals("/metrics")) {
            return metricsPool.run(metrics::scrape);
        }
        if (path.equals("/")) {
            // The page holds no data, and asks for the token itself.
            return Future.succeededFuture(access.hasValidToken(request.headers()) ? page : page.withStatus(401));
        }
        AdminResponse asset = assets.get(path);
        if (asset == null) {
            throw new AdminRequestException(
                    404, "There is no such path. Use /healthz, /readyz, /metrics, or / for the console");
        }
        return Future.succeededFuture(asset);
    }

    private Future<AdminResponse> api(HttpServerRequest request, String path) {
        access.checkHost(request.headers());
        access.checkOrigin(request.headers());
        if (!access.hasValidToken(request.headers())) {
            throw new AdminRequestException(401, "Send the admin token, as Authorization: Bearer TOKEN");
        }
        String peer = request.remoteAddress().hostAddress();
        return switch (path) {
            case "/api/traffic" -> {
                requireMethod(request, HttpMethod.GET);
                yield Future.succeededFuture(AdminResponse.json(api.traffic()));
            }
            case "/api/doubts" -> {
                requireMethod(request, HttpMethod.GET);
                String limit = request.getParam("limit", "50");
                yield consolePool.run(() -> AdminResponse.json(api.doubts(limit)));
            }
            case "/api/search" -> post(request, api::search);
            case "/api/resolve" -> post(request, json -> api.resolve(json, peer));
            case "/api/body" -> post(request, json -> api.body(json, peer));
            default ->
                throw new AdminRequestException(
                        404, "There is no such API call. Use traffic, doubts, search, resolve or body");
        };
    }

    private Future<AdminResponse> post(HttpServerRequest request, Function<JsonRequest, JsonObject> action) {
        requireMethod(request, HttpMethod.POST);
        return JsonRequest.receive(request)
                .compose(body -> consolePool.run(() -> AdminResponse.json(action.apply(JsonRequest.parse(body)))));
    }

    private static void requireMethod(HttpServerRequest request, HttpMethod method) {
        HttpMethod used = request.method().equals(HttpMethod.HEAD) ? HttpMethod.GET : request.method();
        if (!used.equals(method)) {
            request.response().putHeader("Allow", method.name());
            throw new AdminRequestException(405, "This path takes " + method);
        }
    }
}
