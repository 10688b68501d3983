package dev.semel.gateway.internal.admin;

import dev.semel.RecordInfo;
import dev.semel.Records;
import dev.semel.Semel;
import dev.semel.Survey;
import dev.semel.gateway.internal.server.GatewayStats;
import dev.semel.http.StoredResponse;
import dev.semel.internal.admin.RecordAdmin;
import dev.semel.internal.admin.RecordFilter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds records by key without a scan. A record's id starts with a digest of its caller and key space, so the search reads
 * each id that the routes could have given the key. It finds every record in doubt, because a survey lists those.
 */
final class RecordSearch {
    private static final int MAX_KEY_BYTES = 255;
    private static final Pattern ID =
            Pattern.compile("\\p{XDigit}{32}-\\p{XDigit}{8}-([\\w.-]|%\\p{XDigit}{2}){1,255}");

    /** The records found, and whether every record in doubt was searched. */
    record Result(List<RecordInfo> records, boolean complete) {}

    private final Records records;
    private final RecordAdmin admin;
    private final SurveyCache surveys;
    private final GatewayStats gateway;

    /** Another namespace in the same store belongs to another service, which has its own admin port. */
    private final RecordFilter ownNamespace;

    RecordSearch(Semel semel, RecordAdmin admin, SurveyCache surveys, GatewayStats gateway) {
        this.records = semel.records();
        this.admin = admin;
        this.surveys = surveys;
        this.gateway = gateway;
        this.ownNamespace = RecordFilter.ALL.withNamespace(semel.namespace());
    }

    /** Finds the records for a key, with or without the quotes of its header, or for a record's id. */
    Result find(String text, String caller, String path) {
        String typed = text.strip();
        List<RecordInfo> found = new ArrayList<>();
        if (ID.matcher(typed).matches()) {
            byId(typed).ifPresent(found::add);
        } else if (typed.isEmpty() || !isShortEnough(unquoted(typed))) {
            throw new AdminRequestException(
                    400, "Give a key of 1 to " + MAX_KEY_BYTES + " bytes, or a record's whole id");
        }
        List<String> keys = Stream.of(text, typed, unquoted(typed))
                .distinct()
                .filter(key -> !key.isBlank() && isShortEnough(key))
                .toList();
        keys.stream()
                .flatMap(key -> gateway.possibleCalls(key, caller.strip(), path.strip()).stream())
                .forEach(call -> records.find(StoredResponse.OPERATION, call).ifPresent(found::add));
        if (!caller.isBlank()) {
            return new Result(distinct(found), true);
        }
        Survey survey = surveys.current();
        survey.inDoubt().stream().filter(ownNamespace.withKeys(keys)::matches).forEach(found::add);
        return new Result(distinct(found), survey.isComplete());
    }

    Optional<RecordInfo> byId(String id) {
        return admin.find(id, ownNamespace);
    }

    private static String unquoted(String key) {
        boolean quoted = key.length() > 2 && key.startsWith("\"") && key.endsWith("\"");
        return quoted ? key.substring(1, key.length() - 1).replaceAll("\\\\([\"\\\\])", "$1") : key;
    }

    private static boolean isShortEnough(String key) {
        return key.getBytes(StandardCharsets.UTF_8).length <= MAX_KEY_BYTES;
    }

    private static List<RecordInfo> distinct(List<RecordInfo> found) {
        Map<String, RecordInfo> byId = new LinkedHashMap<>();
        found.forEach(record -> byId.putIfAbsent(record.id(), record));
        return List.copyOf(byId.values());
    }
}
