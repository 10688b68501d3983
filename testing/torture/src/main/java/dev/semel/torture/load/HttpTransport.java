package dev.semel.torture.load;

import dev.semel.torture.harness.EventLoop;
import dev.semel.torture.harness.Plan;
import dev.semel.torture.ledger.Order;
import dev.semel.torture.node.Action;
import dev.semel.torture.node.Answer;
import dev.semel.torture.node.Answer.Status;
import dev.semel.torture.node.Scenario;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.json.JsonObject;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * Sends orders to gateways, and passes on those that do not use one. Now and then a client hangs up on its request.
 * Unprotected, it leaves out the key, or in {@code cancel} asks for the status in place of cancelling.
 */
public final class HttpTransport implements Transport {
    private final EventLoop loop;
    private final NodeConnections connections;
    private final Plan plan;
    private final SplittableRandom random;
    private final HttpClient http;

    public HttpTransport(EventLoop loop, NodeConnections connections, Plan plan, SplittableRandom random) {
        this.loop = loop;
        this.connections = connections;
        this.plan = plan;
        this.random = random;
        this.http = loop.vertx
                .httpClientBuilder()
                .with(new PoolOptions().setHttp1MaxSize(2 * plan.scenario().window()))
                .withConnectHandler(connection -> connection.exceptionHandler(reset -> connection.close()))
                .build();
    }

    @Override
    public boolean isUp(int node) {
        return connections.isUp(node);
    }

    @Override
    public void send(int node, Order order, Action action, long sentAt, Consumer<Answer> client) {
        if (!plan.scenario().usesGateway(order.kind)) {
            connections.send(node, order, action, sentAt, client);
            return;
        }
        RequestOptions options = new RequestOptions()
                .setMethod(HttpMethod.POST)
                .setHost("127.0.0.1")
                .setPort(connections.httpPort(node))
                .setURI("/" + order.kind.label())
                .putHeader("Content-Type", "application/json")
                .putHeader(HttpBank.SENT_AT, "" + sentAt);
        boolean cancels = action == Action.CANCEL;
        if (cancels) {
            String route = plan.isProtected() ? "/cancel" : "";
            options.setMethod(plan.isProtected() ? HttpMethod.POST : HttpMethod.GET)
                    .setURI("/_semel/keys/" + order.key() + route + "?method=POST&path=/" + order.kind.label());
        } else if (plan.isProtected() || plan.scenario() == Scenario.CANCEL) {
            options.putHeader("Idempotency-Key", order.key());
        }
        http.request(options)
                .compose(request -> {
                    request.exceptionHandler(handledBelow -> {});
                    if (random.nextInt(200) == 0) {
                        loop.after(random.nextInt(10), request::reset);
                    }
                    return (cancels ? request.send() : request.send("{\"order\":" + order.number + "}"))
                            .compose(response -> response.body().map(body -> read(response, body)));
                })
                .onComplete(result ->
                        loop.execute(() -> client.accept(result.succeeded() ? result.result() : DISCONNECTED)));
    }

    private Answer read(HttpClientResponse response, Buffer body) {
        int status = response.statusCode();
        if (status == HttpBank.CHARGED || status == HttpBank.DECLINED) {
            return new Answer(
                    status == HttpBank.CHARGED ? Status.DONE : Status.REJECTED,
                    body.toString(),
                    "true".equals(response.getHeader("Idempotent-Replayed")));
        }
        if (status == HttpBank.BUSY) {
            return Answer.tryAgain("busy");
        }
        if (status == 200) {
            String state = new JsonObject(body).getString("state", "");
            return switch (state) {
                case "cancelled" -> Answer.CANCELLED;
                case "completed" -> Answer.ACCEPTED;
                case "running" -> Answer.tryAgain(state);
                case "in-doubt" -> new Answer(Status.IN_DOUBT, state);
                default -> new Answer(Status.WRONG, state);
            };
        }
        String code = body.toString().startsWith("{") ? new JsonObject(body).getString("code", "") : "";
        return switch (code) {
            case "in-progress", "store-unavailable", "overloaded", "upstream-unreachable" -> Answer.tryAgain(code);
            case "key-cancelled" -> Answer.CANCELLED;
            case "key-not-found" -> plan.isProtected() ? new Answer(Status.WRONG, code) : Answer.CANCELLED;
            case "outcome-unknown" -> new Answer(Status.IN_DOUBT, code);
            default -> new Answer(status >= 500 ? Status.UNEXPECTED : Status.WRONG, status + " " + code);
        };
    }
}
