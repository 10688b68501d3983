package dev.semel.gateway.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Operation;
import dev.semel.RecordInfo;
import dev.semel.Resolution;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import dev.semel.Survey;
import dev.semel.gateway.internal.server.GatewayStats;
import dev.semel.http.StoredResponse;
import io.vertx.core.json.JsonObject;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the console reads and does. Every method but {@link #traffic} blocks. */
final class ConsoleApi {
    private static final Logger LOG = LoggerFactory.getLogger(AdminPort.class);
    private static final int MOST_LISTED = 500;
    private static final int LONGEST_NOTE = 120;
    private static final int MOST_BYTES_SHOWN = 64 * 1024;
    private static final Set<Integer> BODILESS = Set.of(204, 205, 304);

    private final Semel semel;
    private final GatewayStats gateway;
    private final TrafficHistory traffic;
    private final boolean showBodies;
    private final Operation<StoredResponse> http;
    private final SurveyCache surveys;
    private final RecordSearch search;

    ConsoleApi(Semel semel, GatewayStats gateway, TrafficHistory traffic, boolean showBodies) {
        this.semel = semel;
        this.gateway = gateway;
        this.traffic = traffic;
        this.showBodies = showBodies;
        this.http = StoredResponse.operation(semel).build();
        this.surveys = new SurveyCache(semel.records());
        this.search = new RecordSearch(semel.records(), surveys, semel.namespace(), gateway);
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
        if (wanted < 1 || wanted > MOST_LISTED) {
            throw new AdminRequestException(400, "The limit is 1 to " + MOST_LISTED);
        }
        Survey survey = surveys.current();
        return new JsonObject()
                .put("count", survey.inDoubt().size())
                .put("complete", survey.isComplete())
                .put(
                        "records",
                        survey.inDoubt().stream()
                                .limit(wanted)
                                .map(this::describe)
                                .toList());
    }

    JsonObject search(JsonRequest form) {
        RecordSearch.Result found = search.find(form.text("key"), form.text("caller"), form.text("path"));
        return new JsonObject()
                .put("count", found.records().size())
                .put("complete", found.complete())
                .put(
                        "records",
                        found.records().stream()
                                .limit(MOST_LISTED)
                                .map(this::describe)
                                .toList());
    }

    JsonObject resolve(JsonRequest form, String peer) {
        String id = form.text("id");
        String outcome = form.text("outcome");
        String source = source(form.text("note").strip(), peer);
        Consumer<RecordInfo> resolution = switch (outcome) {
            case "happened" -> {
                StoredResponse response = response(form);
                yield record -> http.resolve(id, Resolution.happened(response.forRecord(record)), source);
            }
            case "not-happened" -> {
                if (form.has("status") || form.has("headers") || form.has("body")) {
                    throw new AdminRequestException(400, "A status, headers and a body go with \"happened\" alone");
                }
                yield form.isTrue("force")
                        ? record -> semel.records().forceNotHappened(id, source)
                        : record -> semel.records().resolveNotHappened(id, source);
            }
            default -> throw new AdminRequestException(400, "\"outcome\" must be \"happened\" or \"not-happened\"");
        };
        RecordInfo found = search.byId(id)
                .orElseThrow(() ->
                        new AdminRequestException(409, "Nothing was resolved: this namespace has no such record now"));
        try {
            resolution.accept(found);
        } catch (StoreUnavailableException e) {
            throw new AdminRequestException(
                    503, "The resolution may or may not be stored: look the record up. " + e.getMessage());
        } finally {
            surveys.forget();
        }
        return JsonObject.of("resolved", outcome);
    }

    JsonObject body(JsonRequest form, String peer) {
        if (!showBodies) {
            throw new AdminRequestException(
                    403, "Response bodies are not shown. Start the gateway with --admin-show-bodies");
        }
        RecordInfo record = search.byId(form.text("id"))
                .orElseThrow(() -> new AdminRequestException(404, "There is no such record"));
        ByteBuffer body = responseOf(record)
                .orElseThrow(() -> new AdminRequestException(404, "The record has no stored response"))
                .body();
        LOG.info("Showed the response of record {} to the console at {}", record.id(), peer);
        boolean cut = body.remaining() > MOST_BYTES_SHOWN;
        return JsonObject.of(
                "body", UTF_8.decode(cut ? body.limit(MOST_BYTES_SHOWN) : body).toString(), "cut", cut);
    }

    private static String source(String note, String peer) {
        if (note.getBytes(UTF_8).length > LONGEST_NOTE) {
            throw new AdminRequestException(400, "A note has at most " + LONGEST_NOTE + " bytes");
        }
        return "console at " + peer + (note.isEmpty() ? "" : ": " + note);
    }

    private static StoredResponse response(JsonRequest form) {
        int status = form.number("status");
        byte[] body = form.text("body").getBytes(UTF_8);
        if (body.length > 0 && BODILESS.contains(status)) {
            throw new AdminRequestException(400, "A response with status " + status + " has no body");
        }
        return StoredResponse.of(
                status, form.texts("headers").stream().map(ConsoleApi::field).toList(), body);
    }

    private static Map.Entry<String, String> field(String header) {
        String[] parts = header.split(":", 2);
        if (parts.length < 2) {
            throw new AdminRequestException(400, "Write each header as Name: value");
        }
        return Map.entry(parts[0].strip(), parts[1].strip());
    }

    private Optional<StoredResponse> responseOf(RecordInfo record) {
        return isHttp(record) && record.state() == State.COMPLETED
                ? http.inspect(record.id()).result()
                : Optional.empty();
    }

    private static boolean isHttp(RecordInfo record) {
        return record.operation().equals(StoredResponse.OPERATION)
                && record.step().isEmpty();
    }

    /** With the names that {@code semel keys list --json} uses. */
    private JsonObject describe(RecordInfo record) {
        JsonObject json = new JsonObject()
                .put("id", record.id())
                .put("key", record.key())
                .put("state", record.state().name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .put("operation", record.operation())
                .put("http", isHttp(record))
                .put("reference", record.reference())
                .put("downstreamKey", record.downstreamKey())
                .put("createdAt", record.createdAt().toString());
        record.step().ifPresent(step -> json.put("step", step));
        record.cause().ifPresent(cause -> json.put("cause", cause));
        record.expiresAt().ifPresent(time -> json.put("expiresAt", time.toString()));
        record.inDoubtSince().ifPresent(time -> {
            Duration age = Duration.between(time, record.readAt());
            json.put("inDoubtSince", time.toString())
                    .put("secondsInDoubt", age.toSeconds())
                    .put("mayStillHappen", age.compareTo(gateway.longestCall()) < 0);
        });
        record.settlesAt().ifPresent(time -> {
            Duration left = Duration.between(record.readAt(), time).plusMillis(999);
            json.put("settlesAt", time.toString()).put("secondsToSettle", Math.max(0, left.toSeconds()));
        });
        responseOf(record)
                .ifPresent(response -> json.put("status", response.status())
                        .put("replayable", response.isReplayable())
                        .put("bodyBytes", response.body().remaining())
                        .put("bodyShown", showBodies));
        return json;
    }
}
