package dev.semel.check.internal.checks;

import dev.semel.check.Finding;
import dev.semel.check.Verdict;
import java.util.List;
import java.util.stream.Stream;

/** A {@link Finding} before it is named and made safe to print. */
record Judgement(Verdict verdict, String reason, List<Trial> evidence) {
    static Judgement of(Verdict verdict, String reason, Trial... evidence) {
        return new Judgement(verdict, reason, List.of(evidence));
    }

    /** The first of those with the gravest verdict. */
    static Judgement gravest(Stream<Judgement> judgements) {
        return judgements
                .reduce((one, next) -> next.verdict.compareTo(one.verdict) > 0 ? next : one)
                .orElseThrow();
    }
}
