package dev.semel.gateway.internal.admin;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Locale;

/** The JSON object that a request to the API carries. */
final class JsonRequest {
    private static final int MAX_BYTES = 256 * 1024;

    private final JsonObject fields;

    private JsonRequest(JsonObject fields) {
        this.fields = fields;
    }

    /** Reads the body. It must be JSON: a page on another origin needs a CORS preflight for that, which is always refused. */
    static Future<Buffer> receive(HttpServerRequest request) {
        String type = request.getHeader("Content-Type");
        if (type == null || !type.toLowerCase(Locale.ROOT).matches("application/json\\s*(;.*)?")) {
            throw new AdminRequestException(415, "Send a JSON object, with Content-Type: application/json");
        }
        Promise<Buffer> whole = Promise.promise();
        Buffer body = Buffer.buffer();
        request.handler(piece -> {
                    if (body.length() + piece.length() <= MAX_BYTES) {
                        body.appendBuffer(piece);
                    } else {
                        whole.tryFail(new AdminRequestException(
                                413, "A request has at most 256 KiB. For a larger response, use `semel keys resolve`"));
                    }
                })
                .exceptionHandler(failure ->
                        whole.tryFail(new AdminRequestException(400, "The request ended before its body was complete")))
                .endHandler(end -> whole.tryComplete(body));
        return whole.future();
    }

    static JsonRequest parse(Buffer body) {
        try {
            if (Json.decodeValue(body) instanceof JsonObject object) {
                return new JsonRequest(object);
            }
        } catch (DecodeException e) {
            throw new AdminRequestException(400, "The request's body is not JSON");
        }
        throw new AdminRequestException(400, "The request's body must be a JSON object");
    }

    boolean has(String name) {
        return fields.getValue(name) != null;
    }

    /** Returns the empty string if the field is missing. */
    String text(String name) {
        return has(name) ? cast(name, fields.getValue(name), String.class, "a string") : "";
    }

    /** Returns false if the field is missing. */
    boolean isTrue(String name) {
        return has(name) && cast(name, fields.getValue(name), Boolean.class, "true or false");
    }

    int number(String name) {
        return cast(name, fields.getValue(name), Integer.class, "a whole number");
    }

    List<String> texts(String name) {
        JsonArray items = has(name) ? cast(name, fields.getValue(name), JsonArray.class, "a list") : new JsonArray();
        return items.stream()
                .map(item -> cast(name, item, String.class, "a list of strings"))
                .toList();
    }

    private static <T> T cast(String name, Object value, Class<T> type, String expected) {
        if (!type.isInstance(value)) {
            throw new AdminRequestException(400, "\"" + name + "\" must be " + expected);
        }
        return type.cast(value);
    }
}
