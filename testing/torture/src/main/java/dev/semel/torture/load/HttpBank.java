package dev.semel.torture.load;

import dev.semel.torture.harness.EventLoop;
import dev.semel.torture.node.BankReply;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.util.Objects;
import java.util.UUID;

/** The {@link Bank} as the upstream and the resolver of a gateway. */
public record HttpBank(EventLoop loop, Bank bank) {
    /** It differs between tries, so it has a name that the gateway knows not to compare. */
    static final String SENT_AT = "X-Request-Start";

    static final int CHARGED = 201;
    static final int DECLINED = 402;
    static final int BUSY = 429;

    private static final String DOWNSTREAM_KEY = "Semel-Downstream-Key";

    /** Starts to listen, and returns the URL. */
    public Future<String> listen() {
        return loop.vertx
                .createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false))
                .connectionHandler(connection -> connection.exceptionHandler(reset -> connection.close()))
                .requestHandler(request -> {
                    if (request.path().equals("/resolve")) {
                        resolve(request);
                    } else {
                        request.body().onSuccess(body -> charge(request, body));
                    }
                })
                .listen(0, "127.0.0.1")
                .map(server -> "http://127.0.0.1:" + server.actualPort());
    }

    private void charge(HttpServerRequest request, Buffer body) {
        String reference = Objects.requireNonNullElseGet(
                request.getHeader(DOWNSTREAM_KEY), () -> UUID.randomUUID().toString());
        long sentAt = Long.parseLong(request.getHeader(SENT_AT));
        bank.charge(digits(body.toString()), 0, reference, sentAt, reply -> {
            if (reply.verdict() == BankReply.Verdict.SILENCE) {
                request.connection().close();
            } else {
                request.response().setStatusCode(status(reply)).end("" + reply.number());
            }
        });
    }

    private void resolve(HttpServerRequest request) {
        BankReply found = bank.find(digits(request.getParam("key")), request.getHeader(DOWNSTREAM_KEY));
        JsonObject answer = found.verdict() == BankReply.Verdict.NOTHING
                ? JsonObject.of("outcome", "not-happened")
                : JsonObject.of("outcome", "happened", "status", status(found), "body", "" + found.number());
        request.response().putHeader("Content-Type", "application/json").end(answer.encode());
    }

    private static int status(BankReply reply) {
        return switch (reply.verdict()) {
            case CHARGED -> CHARGED;
            case DECLINED -> DECLINED;
            default -> BUSY;
        };
    }

    /** The order's number, from its key or its body. */
    private static int digits(String text) {
        return text.chars().filter(Character::isDigit).reduce(0, (number, digit) -> number * 10 + digit - '0');
    }
}
