package dev.semel.gateway.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.Survey;
import dev.semel.gateway.internal.server.GatewayStats;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admin.HttpRecords;
import dev.semel.http.internal.admin.ManualResponse;
import dev.semel.internal.admin.RecordAdmin;
import dev.semel.internal.admin.RecordFields;
import io.vertx.core.json.JsonObject;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The console's JSON API. Every method except {@link #traffic} blocks. */
final class ConsoleApi {
    private static final Logger LOG = LoggerFactory.getLogger(AdminPort.class);
    private static final int MAX_LISTED = 500;
    private static final int MAX_NOTE_BYTES = 120;
    private static final int MAX_BODY_BYTES_SHOWN = 64 * 1024;

    private final Semel semel;
    private final GatewayStats gateway;
    private final TrafficHistory traffic;
    private final boolean showBodies;
    private final RecordAdmin admin;
    private final HttpRecords http;
    private final SurveyCache surveys;
    private final RecordSearch search;

    ConsoleApi(Semel semel, GatewayStats gateway, TrafficHistory traffic, boolean showBodies) {
        this.semel = semel;
        this.gateway = gateway;
        this.traffic = traffic;
        this.showBodies = showBodies;
        this.admin = new RecordAdmin(semel.records());
        this.http = new HttpRecords(semel);
        this.surveys = new SurveyCache(semel.records());
        this.search = new RecordSearch(semel, admin, surveys, gateway);
    }

    JsonObject traffic() {
        List<JsonObject> steps = traffic.steps().stream()
                .map(step -> JsonObject.of(
                        "firstRuns", step.firstRuns(), "replays", step.replays(), "refusals", step.refusals()))
                .toList();
        return new JsonObject()
                .put("namespace", semel.namespace())
                .put("draining", gateway.isDraining())
                .put("conflicts", semel.conflicts())
                .put("stepSeconds", TrafficHistory.STEP.toSeconds())
                .put("mostSteps", TrafficHistory.STEPS)
                .put("steps", steps);
    }

    JsonObject doubts(String limit) {
        int wanted = limit.matches("[0-9]{1,3}") ? Integer.parseInt(limit) : 0;
        if (wanted < 1 || wanted > MAX_LISTED) {
            throw new AdminRequestException(400, "The limit is 1 to " + MAX_LISTED);
        }
        Survey survey = surveys.current();
        return listing(survey.inDoubt(), survey.isComplete(), wanted);
    }

    JsonObject search(JsonRequest request) {
        RecordSearch.Result found = search.find(request.text("key"), request.text("caller"), request.text("path"));
        return listing(found.records(), found.complete(), MAX_LISTED);
    }

    JsonObject resolve(JsonRequest request, String peer) {
        String id = request.text("id");
        String outcome = request.text("outcome");
        String source = source(request.text("note").strip(), peer);
        Consumer<RecordInfo> resolution = switch (outcome) {
            case "happened" -> {
                StoredResponse response = ManualResponse.parse(
                        request.number("status"),
                        request.texts("headers"),
                        () -> request.text("body").getBytes(UTF_8));
                yield record -> http.resolveHappened(id, record, response, source);
            }
            case "not-happened" -> {
                if (request.has("status") || request.has("headers") || request.has("body")) {
                    throw new AdminRequestException(
                            400, "A status, headers and a body are allowed only with \"happened\"");
                }
                boolean force = request.isTrue("force");
                yield record -> admin.resolveNotHappened(id, force, source);
            }
            default -> throw new AdminRequestException(400, "\"outcome\" must be \"happened\" or \"not-happened\"");
        };
        RecordInfo found = search.byId(id)
                .orElseThrow(() ->
                        new AdminRequestException(409, "Nothing was resolved: this namespace has no such record now"));
        try {
            resolution.accept(found);
        } finally {
            surveys.invalidate();
        }
        return JsonObject.of("resolved", outcome);
    }

    JsonObject body(JsonRequest request, String peer) {
        if (!showBodies) {
            throw new AdminRequestException(
                    403, "Response bodies are not shown. Start the gateway with --admin-show-bodies");
        }
        RecordInfo record = search.byId(request.text("id"))
                .orElseThrow(() -> new AdminRequestException(404, "There is no such record"));
        ByteBuffer body = http.responseOf(record)
                .orElseThrow(() -> new AdminRequestException(404, "The record has no stored response"))
                .body();
        LOG.info("Showed the response of record {} to the console at {}", record.id(), peer);
        boolean cut = body.remaining() > MAX_BODY_BYTES_SHOWN;
        return JsonObject.of(
                "body",
                UTF_8.decode(cut ? body.limit(MAX_BODY_BYTES_SHOWN) : body).toString(),
                "cut",
                cut);
    }

    private static String source(String note, String peer) {
        if (note.getBytes(UTF_8).length > MAX_NOTE_BYTES) {
            throw new AdminRequestException(400, "A note has at most " + MAX_NOTE_BYTES + " bytes");
        }
        return "console at " + peer + (note.isEmpty() ? "" : ": " + note);
    }

    private JsonObject listing(List<RecordInfo> records, boolean complete, int limit) {
        List<JsonObject> described =
                records.stream().limit(limit).map(this::describe).toList();
        return JsonObject.of("count", records.size(), "complete", complete, "records", described);
    }

    /** Returns the fields of {@code semel keys list --json}, and what else the page needs. */
    private JsonObject describe(RecordInfo record) {
        JsonObject json = new JsonObject();
        RecordFields.of(record).forEach(json::put);
        json.put("reference", record.reference()).put("http", HttpRecords.isHttp(record));
        record.inDoubtSince().ifPresent(time -> {
            Duration age = Duration.between(time, record.readAt());
            json.put("secondsInDoubt", age.toSeconds())
                    .put("mayStillHappen", age.compareTo(gateway.config().maxCallTime()) < 0);
        });
        record.settlesAt().ifPresent(time -> {
            Duration left = Duration.between(record.readAt(), time).plusMillis(999);
            json.put("secondsToSettle", Math.max(0, left.toSeconds()));
        });
        http.responseOf(record)
                .ifPresent(response -> json.put("status", response.status())
                        .put("replayable", response.isReplayable())
                        .put("bodyBytes", response.body().remaining())
                        .put("bodyShown", showBodies));
        return json;
    }
}
