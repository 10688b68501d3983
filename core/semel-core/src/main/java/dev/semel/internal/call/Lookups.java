package dev.semel.internal.call;

import dev.semel.CredentialChangedException;
import dev.semel.InDoubtException;
import dev.semel.KeyCancelledException;
import dev.semel.KeyReusedException;
import dev.semel.Outcome;
import dev.semel.UndoneException;
import dev.semel.internal.Text;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.StateMachine.Next;
import dev.semel.internal.record.StateMachine.Policy;
import dev.semel.internal.runtime.Errors;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a record that is already there tells a call, under either guarantee. */
public final class Lookups {
    private Lookups() {}

    /** Returns the outcome of a call that goes no further than {@code next}. */
    public static <T extends @Nullable Object> Outcome<T> outcome(
            OperationDefinition<T> operation, DecodedRecord found, Next next) {
        String subject = operation.subject(found.id());
        return switch (next) {
            case REPLAY -> operation.codec().replay(found.data().payload(), subject);
            case REFUSE_CREDENTIAL -> new Outcome.Refused<>(credentialChanged(subject));
            case REFUSE_FINGERPRINT -> new Outcome.Refused<>(keyReused(subject));
            case REFUSE_CANCELLED ->
                new Outcome.Refused<>(new KeyCancelledException("The call with " + subject
                        + " was cancelled before it ran, and will never run. Use a new key to try again"));
            case REFUSE_UNDONE -> new Outcome.Refused<>(undone(subject));
            case WAIT_FOR_OWNER, TAKE_OVER, CLAIM -> new Outcome.Refused<>(Errors.inProgress(subject));
            case WAIT_FOR_RESOLVER, ASK, HOLD -> new Outcome.Refused<>(inDoubt(subject, found));
        };
    }

    /** Returns the record that a status query may see: none if it is bound to another credential. */
    public static Optional<DecodedRecord> visibleTo(BoundCall call, Optional<DecodedRecord> found) {
        return found.filter(record -> {
            Next next = StateMachine.next(record, call.comparableTo(record), Policy.HOLD);
            if (next == Next.REFUSE_FINGERPRINT && call.call().payloadDigest() != null) {
                throw keyReused(call.subject());
            }
            return next != Next.CLAIM && next != Next.REFUSE_CREDENTIAL;
        });
    }

    private static KeyReusedException keyReused(String subject) {
        return new KeyReusedException("A call with " + subject
                + " had a different payload. Retry with that payload, or use" + " a new key for a new request");
    }

    public static UndoneException undone(String subject) {
        return new UndoneException(
                "The call with " + subject + " was undone by an operator. Use a new key to try again");
    }

    static CredentialChangedException credentialChanged(String subject) {
        return new CredentialChangedException("A call with " + subject + " had a different credential, and may have"
                + " taken effect. Find out whether it did before you use a new key");
    }

    private static InDoubtException inDoubt(String subject, DecodedRecord record) {
        String id = record.printedId().toString();
        return new InDoubtException(
                "The outcome of the call with " + subject + " is unknown"
                        + record.progress()
                                .pendingStep()
                                .map(step -> " at step " + Text.quote(step))
                                .orElse("")
                        + ": " + Text.escape(record.cause().orElse("it stopped"))
                        + ". Retry with the same key after record " + id + " is resolved",
                id);
    }
}
