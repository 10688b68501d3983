package dev.semel.gateway.internal.admin;

import dev.semel.RecordInfo;
import dev.semel.Records;
import dev.semel.Survey;
import dev.semel.gateway.internal.server.GatewayStats;
import dev.semel.http.StoredResponse;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Finds records by key without a scan. A record's id starts with a digest of its caller and key space, so each place that
 * the routes could have put the key is read. Those in doubt are found wherever they are, because a survey lists them.
 */
final class RecordSearch {
    private static final int LONGEST_KEY = 255;
    private static final Pattern ID =
            Pattern.compile("\\p{XDigit}{32}-\\p{XDigit}{8}-([\\w.-]|%\\p{XDigit}{2}){1,255}");

    /** What was found, and whether every record in doubt was looked at. */
    record Result(List<RecordInfo> records, boolean complete) {}

    private final Records records;
    private final SurveyCache surveys;
    private final String namespace;
    private final GatewayStats gateway;

    RecordSearch(Records records, SurveyCache surveys, String namespace, GatewayStats gateway) {
        this.surveys = surveys;
        this.gateway = gateway;
        this.records = records;
        this.namespace = namespace;
    }

    /** {@code text} is a key, as stored or in the quotes of its header, or a record's id from the log. */
    Result find(String text, String caller, String path) {
        String typed = text.strip();
        List<RecordInfo> found = new ArrayList<>();
        if (ID.matcher(typed).matches()) {
            byId(typed).ifPresent(found::add);
        } else if (typed.isEmpty() || !fits(unquoted(typed))) {
            throw new AdminRequestException(
                    400, "Give a key of 1 to " + LONGEST_KEY + " bytes, or a record's whole id");
        }
        List<String> keys = List.of(text, typed, unquoted(typed)).stream()
                .distinct()
                .filter(key -> !key.isBlank() && fits(key))
                .toList();
        keys.stream()
                .flatMap(key -> gateway.possibleCalls(key, caller.strip(), path.strip()).stream())
                .forEach(call -> records.find(StoredResponse.OPERATION, call).ifPresent(found::add));
        if (!caller.isBlank()) {
            return new Result(distinct(found), true);
        }
        Survey survey = surveys.current();
        survey.inDoubt().stream().filter(record -> keys.contains(record.key())).forEach(found::add);
        return new Result(distinct(found), survey.isComplete());
    }

    /** Another namespace in the same store is another service's, with an admin port of its own. */
    Optional<RecordInfo> byId(String id) {
        return records.find(id).filter(record -> record.namespace().equals(namespace));
    }

    private static String unquoted(String key) {
        boolean quoted = key.length() > 2 && key.startsWith("\"") && key.endsWith("\"");
        return quoted ? key.substring(1, key.length() - 1).replaceAll("\\\\([\"\\\\])", "$1") : key;
    }

    private static boolean fits(String key) {
        return key.getBytes(StandardCharsets.UTF_8).length <= LONGEST_KEY;
    }

    private static List<RecordInfo> distinct(List<RecordInfo> found) {
        Map<String, RecordInfo> byId = new LinkedHashMap<>();
        found.forEach(record -> byId.putIfAbsent(record.id(), record));
        return List.copyOf(byId.values());
    }
}
