package dev.semel.check.internal.checks;

import dev.semel.check.internal.http.Exchange;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The first request, and the same again under a fresh key. Those are two runs, so the fields in which their answers
 * differ are the ones that tell a run from a replay.
 */
final class Baseline {
    static final String CONSTANT = "Answers to different keys look alike, so a replay cannot be told from a second run";

    /** How a successful answer compares with an earlier one, from best to worst. */
    enum Likeness {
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
    private final Set<String> telling;
    /** The telling fields that have the same shape in both runs. */
    private final Set<String> formulaic;

    Baseline(String keyHeader, Trial first, Trial fresh) {
        this.keyHeader = keyHeader;
        this.first = first;
        this.fresh = fresh;
        ResponseFields one = new ResponseFields(first.first(), keyHeader);
        ResponseFields other = new ResponseFields(fresh.first(), keyHeader);
        this.telling = fresh.first().succeeded() ? one.differingFrom(other) : Set.of();
        this.formulaic = telling.stream()
                .filter(field -> one.shape(field).equals(other.shape(field)))
                .collect(Collectors.toSet());
    }

    Trial first() {
        return first;
    }

    Trial fresh() {
        return fresh;
    }

    /** The fields that tell two runs apart. */
    Set<String> telling() {
        return telling;
    }

    boolean hasNewId() {
        return telling.stream().anyMatch(ResponseFields::isId);
    }

    /** Whether both answers are about one and the same thing. */
    boolean keepsItsId() {
        return new ResponseFields(first.first(), keyHeader).value("/id").isPresent() && !telling.contains("/id");
    }

    /** How long the endpoint takes to do its work. */
    Duration latency() {
        return Collections.min(List.of(first.first().took(), fresh.first().took()));
    }

    Set<String> differences(Exchange one, Exchange other) {
        return new ResponseFields(one, keyHeader).differingFrom(new ResponseFields(other, keyHeader));
    }

    Likeness compare(Exchange earlier, Exchange later) {
        ResponseFields before = new ResponseFields(earlier, keyHeader);
        ResponseFields after = new ResponseFields(later, keyHeader);
        Set<String> differing = before.differingFrom(after);
        if (differing.isEmpty()) {
            return Likeness.SAME;
        }
        List<String> shared = telling.stream()
                .filter(field ->
                        before.value(field).isPresent() && after.value(field).isPresent())
                .toList();
        if (shared.stream().anyMatch(field -> ResponseFields.isId(field) && !differing.contains(field))) {
            return differing.stream().anyMatch(ResponseFields::isId) ? Likeness.UNCLEAR : Likeness.ALTERED;
        }
        // A notice such as "Already processed" differs from a result too, but not in the way that two results do.
        List<String> alike = shared.stream()
                .filter(field ->
                        !formulaic.contains(field) || before.shape(field).equals(after.shape(field)))
                .toList();
        boolean runsApart = earlier.answer().isDeferred() == later.answer().isDeferred()
                && (alike.stream().anyMatch(ResponseFields::isId)
                        || (!alike.isEmpty() && differing.containsAll(shared)));
        // An endpoint that answers a duplicate with the present state, such as a balance, repeats its latest answer.
        boolean presentState = Collections.disjoint(differences(fresh.first(), later), shared);
        return runsApart && !presentState ? Likeness.NEW : Likeness.UNCLEAR;
    }

    /** Whether the later answer holds the earlier one's JSON, or an ID from it that is too long to be there by chance. */
    boolean quotes(Exchange earlier, Exchange later) {
        ResponseFields fields = new ResponseFields(earlier, keyHeader);
        String said = later.answer().header("Location").orElse("") + " "
                + later.answer().body();
        if (telling.stream().anyMatch(field -> field.startsWith("/"))
                && said.contains(earlier.answer().body().strip())) {
            return true;
        }
        return telling.stream()
                .filter(ResponseFields::isId)
                .flatMap(field -> fields.value(field).stream())
                .anyMatch(id -> id.length() >= 8
                        && Pattern.compile(Pattern.quote(id) + "(?!\\w)")
                                .matcher(said)
                                .find());
    }
}
