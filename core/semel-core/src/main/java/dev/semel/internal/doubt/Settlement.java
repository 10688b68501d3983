package dev.semel.internal.doubt;

import dev.semel.Outcome;
import dev.semel.Resolution;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.Events;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a resolution does to a record in doubt, whether a resolver or a person gave it.
 *
 * @param words the resolution without its result, for the log
 * @param choices the transitions that store it, best first
 */
record Settlement(Resolution.Kind kind, String words, List<Transition> choices) {

    /** @param encoder gives the stored forms of a result or a rejection, best first */
    static <R extends @Nullable Object> Settlement of(
            Resolution<R> resolution, Function<Outcome<R>, List<byte[]>> encoder) {
        if (resolution.kind() == Resolution.Kind.UNKNOWN) {
            throw new IllegalArgumentException("\"Still unknown\" resolves nothing");
        }
        List<Transition> choices = resolution
                .outcome()
                .map(outcome -> encoder.apply(outcome).stream()
                        .map(StateMachine::happened)
                        .toList())
                .orElse(List.of(StateMachine.didNotHappen()));
        return new Settlement(resolution.kind(), resolution.toString(), choices);
    }

    /** Returns how much too early the resolution is. "It did not happen" counts only after the settle delay. */
    static Optional<Duration> timeUntilValid(Resolution<?> resolution, DecodedRecord found, Duration settle) {
        long millis = StateMachine.settlesAt(found, settle) - found.stored().readAt();
        return resolution.kind() == Resolution.Kind.NOT_HAPPENED && millis > 0
                ? Optional.of(Duration.ofMillis(millis))
                : Optional.empty();
    }

    /** Returns a task that reports the settlement once it is stored. The task does not keep the result in memory. */
    Runnable report(Events events, DecodedRecord before, String source) {
        Resolution.Kind resolved = kind;
        String text = words;
        return () -> events.resolved(before, resolved, text, source);
    }
}
