package dev.semel.check.internal.checks;

import dev.semel.check.internal.http.Exchange;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The first request, and the same again under a fresh key. Those are two runs, so the fields in which their responses
 * differ are the ones that tell a run from a replay.
 */
final class Baseline {
    static final String ALL_RESPONSES_ALIKE =
            "Answers to different keys look alike, so a replay cannot be told from a second run";

    /** How a successful response compares with an earlier one, from best to worst. */
    enum Similarity {
        SAME,
        /** It has the same ID, but something else differs. */
        ALTERED,
        UNCLEAR,
        /** It differs as two runs do. */
        NEW
    }

    private final String keyHeader;
    private final Trial first;
    private final Trial fresh;
    private final Set<String> distinguishing;
    /** The distinguishing fields that have the same shape in both runs. */
    private final Set<String> sameShape;

    Baseline(String keyHeader, Trial first, Trial fresh) {
        this.keyHeader = keyHeader;
        this.first = first;
        this.fresh = fresh;
        ResponseFields one = new ResponseFields(first.first(), keyHeader);
        ResponseFields other = new ResponseFields(fresh.first(), keyHeader);
        this.distinguishing = fresh.first().succeeded() ? one.differingFrom(other) : Set.of();
        this.sameShape = distinguishing.stream()
                .filter(field -> one.shape(field).equals(other.shape(field)))
                .collect(Collectors.toSet());
    }

    Trial first() {
        return first;
    }

    Trial fresh() {
        return fresh;
    }

    /** Returns the fields in which two runs differ. */
    Set<String> distinguishing() {
        return distinguishing;
    }

    boolean hasNewId() {
        return distinguishing.stream().anyMatch(ResponseFields::isId);
    }

    /** Returns whether both responses have the same top-level ID. */
    boolean keepsItsId() {
        return new ResponseFields(first.first(), keyHeader).value("/id").isPresent() && !distinguishing.contains("/id");
    }

    /** Returns how long the endpoint takes to do its work. */
    Duration latency() {
        return Collections.min(List.of(first.first().took(), fresh.first().took()));
    }

    Set<String> differences(Exchange one, Exchange other) {
        return ResponseFields.differences(one, other, keyHeader);
    }

    Similarity compare(Exchange earlier, Exchange later) {
        ResponseFields before = new ResponseFields(earlier, keyHeader);
        ResponseFields after = new ResponseFields(later, keyHeader);
        Set<String> differing = before.differingFrom(after);
        if (differing.isEmpty()) {
            return Similarity.SAME;
        }
        List<String> shared = distinguishing.stream()
                .filter(field ->
                        before.value(field).isPresent() && after.value(field).isPresent())
                .toList();
        if (shared.stream().anyMatch(field -> ResponseFields.isId(field) && !differing.contains(field))) {
            return differing.stream().anyMatch(ResponseFields::isId) ? Similarity.UNCLEAR : Similarity.ALTERED;
        }
        // A notice such as "Already processed" differs from a result too, but not in the way that two results do.
        List<String> alike = shared.stream()
                .filter(field ->
                        !sameShape.contains(field) || before.shape(field).equals(after.shape(field)))
                .toList();
        boolean differsLikeTwoRuns =
                earlier.response().isDeferred() == later.response().isDeferred()
                        && (alike.stream().anyMatch(ResponseFields::isId)
                                || (!alike.isEmpty() && differing.containsAll(shared)));
        // An endpoint that answers a duplicate with the present state, such as a balance, repeats its latest response.
        boolean presentState = Collections.disjoint(differences(fresh.first(), later), shared);
        return differsLikeTwoRuns && !presentState ? Similarity.NEW : Similarity.UNCLEAR;
    }

    /** Returns whether the later response holds the earlier one's JSON, or one of its IDs of 8 chars or more. */
    boolean quotes(Exchange earlier, Exchange later) {
        ResponseFields fields = new ResponseFields(earlier, keyHeader);
        String text = later.response().header("Location").orElse("") + " "
                + later.response().body();
        if (distinguishing.stream().anyMatch(field -> field.startsWith("/"))
                && text.contains(earlier.response().body().strip())) {
            return true;
        }
        return distinguishing.stream()
                .filter(ResponseFields::isId)
                .flatMap(field -> fields.value(field).stream())
                .anyMatch(id -> id.length() >= 8
                        && Pattern.compile(Pattern.quote(id) + "(?!\\w)")
                                .matcher(text)
                                .find());
    }
}
