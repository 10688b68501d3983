package dev.semel.gateway.internal.keys;

import dev.semel.Call;
import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.gateway.internal.config.RequestPaths;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.keys.KeyLayout.KeyScope;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admission.RecordReference;
import dev.semel.http.internal.caller.CallerIdentifier;
import dev.semel.http.internal.message.Request;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses settings under which the retry of a recorded request would look for another record, and so run again. Each
 * record is judged by the method and path in its reference, so a route that no record came through can change freely.
 */
public record KeyChangeCheck(KeyLayout layout) {
    private static final CallerIdentifier NO_CALLER_HEADER = new CallerIdentifier(HttpRules.defaults());

    public static void check(Semel semel, List<RouteConfig> routes) {
        KeyLayout layout = KeyLayout.of(routes);
        semel.checkKeyScope(StoredResponse.OPERATION, layout.text(), new KeyChangeCheck(layout)::movedSince);
    }

    private Predicate<RecordInfo> movedSince(@Nullable String text) {
        if (text == null) {
            return testingRequests(this::hasOtherId);
        }
        KeyLayout earlier = KeyLayout.parse(text);
        return testingRequests((record, request) -> hasOtherScope(earlier, record, request));
    }

    /** A record that names no request was not made by a gateway. */
    private static Predicate<RecordInfo> testingRequests(BiPredicate<RecordInfo, Request> moved) {
        return record -> RecordReference.requestOf(record.reference())
                .filter(request -> moved.test(record, request))
                .isPresent();
    }

    private boolean hasOtherScope(KeyLayout earlier, RecordInfo record, Request request) {
        String method = request.method();
        String path = request.path();
        if (RecordReference.mayBeCut(record.reference())) {
            return !earlier.findAll(method, path).equals(layout.findAll(method, path));
        }
        KeyScope before = earlier.find(method, path).scope().at(path);
        return !before.equals(layout.find(method, path).scope().at(path));
    }

    /**
     * Judges a record of a store that remembers no settings. Its id shows its key space, and whether it had a caller
     * header, but not which header that was, nor where its key was read from.
     */
    private boolean hasOtherId(RecordInfo record, Request request) {
        if (RecordReference.mayBeCut(record.reference())) {
            return false;
        }
        KeyLayout.Rule rule = layout.find(request.method(), request.path());
        String space = rule.scope().space().nameAt(request.path());
        if (rule.scope().callerHeader().isEmpty()) {
            return !hasNoCaller(record, space, request);
        }
        return Stream.of(space, "", rule.path().toString(), RequestPaths.canonical(request.path()))
                .anyMatch(earlierSpace -> hasNoCaller(record, earlierSpace, request));
    }

    private static boolean hasNoCaller(RecordInfo record, String space, Request request) {
        return record.isOf(
                NO_CALLER_HEADER.identify(Call.of(record.key()), space, request).call());
    }
}
