package dev.semel.internal.inbox;

import dev.semel.Verdict;
import org.jspecify.annotations.Nullable;

/**
 * What was decided about a delivery, which {@link dev.semel.Verdict} shows to users.
 *
 * @param contentDiffers whether it is a duplicate only because its inbox ignores content
 */
public record Decision(Verdict.Kind kind, @Nullable Throwable cause, boolean contentDiffers) {
    static final Decision HANDLED = new Decision(Verdict.Kind.HANDLED, null);
    static final Decision DUPLICATE = new Decision(Verdict.Kind.DUPLICATE, null);
    static final Decision DIFFERING_DUPLICATE = new Decision(Verdict.Kind.DUPLICATE, null, true);
    static final Decision NOT_TRIED = new Decision(Verdict.Kind.NOT_TRIED, null);

    Decision(Verdict.Kind kind, @Nullable Throwable cause) {
        this(kind, cause, false);
    }

    public boolean isDone() {
        return kind == Verdict.Kind.HANDLED || kind == Verdict.Kind.DUPLICATE;
    }
}
