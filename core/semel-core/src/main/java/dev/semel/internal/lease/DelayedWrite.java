package dev.semel.internal.lease;

import dev.semel.internal.record.Transition;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/**
 * A transition that has its place among a holder's writes, and waits for the next one to share it.
 *
 * @param toSend completed by the first of the timer, {@link #sendAlone} and {@link #sendWith}
 * @param made completes as {@link LeaseHolder#write} does
 */
record DelayedWrite(
        List<Transition> choices,
        CompletableFuture<List<Transition>> toSend,
        Future<?> timer,
        CompletableFuture<Boolean> made) {

    void sendAlone() {
        send(choices);
    }

    /** Returns false if it has been sent alone already. Where room is short, the later transition gives way first. */
    boolean sendWith(List<Transition> next) {
        Transition smallestNext = next.get(next.size() - 1);
        return send(Stream.concat(
                        next.stream().map(choices.get(0)::then),
                        choices.stream().skip(1).map(smaller -> smaller.then(smallestNext)))
                .toList());
    }

    private boolean send(List<Transition> transitions) {
        timer.cancel(false);
        return toSend.complete(transitions);
    }
}
