package dev.semel.internal.codec;

import dev.semel.Codec;
import dev.semel.Outcome;
import dev.semel.ResultUnavailableException;
import dev.semel.internal.Text;
import dev.semel.internal.record.StoredOutcome;
import dev.semel.internal.runtime.Events;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the result or rejection of an operation or a step for the store, and decodes it for a replay.
 *
 * @param standIn makes a smaller result to store in place of one that does not fit
 */
public record OutcomeCodec<T extends @Nullable Object>(
        Codec<T> codec,
        List<Rejection<?>> rejections,
        int maxBytes,
        @Nullable UnaryOperator<T> standIn) {

    /** An outcome cannot be stored. */
    public static final class UnstorableException extends Exception {
        public UnstorableException(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** The same rejections with another codec, for a step. */
    public <R extends @Nullable Object> OutcomeCodec<R> forStep(Codec<R> stepCodec) {
        return new OutcomeCodec<>(stepCodec, rejections, maxBytes, null);
    }

    /** Returns this codec with a lower size limit. */
    public OutcomeCodec<T> within(int bytes) {
        return new OutcomeCodec<>(codec, rejections, Math.max(0, bytes), standIn);
    }

    public boolean isRejection(Throwable thrown) {
        return rejectionOf(thrown).isPresent();
    }

    /** Runs work, and returns what it returned or threw as an outcome. */
    public Outcome<T> outcomeOf(Callable<T> work) {
        try {
            return new Outcome.Completed<>(work.call(), false);
        } catch (Throwable thrown) {
            return outcomeOf(thrown);
        }
    }

    public Outcome<T> outcomeOf(Throwable thrown) {
        return isRejection(thrown) ? new Outcome.Rejected<>(thrown, false) : new Outcome.Failed<>(thrown, false);
    }

    /** Returns the message for an exception that was given as a rejection and is none. */
    public static String undeclared(Throwable thrown) {
        return thrown.getClass().getName() + " is not declared with rejects(...) on the operation";
    }

    /** The stored form of a result or a rejection. */
    public byte[] encode(Outcome<T> outcome) throws UnstorableException {
        StoredOutcome encoded;
        try {
            encoded = toStored(outcome);
        } catch (UnstorableException undeclared) {
            throw undeclared;
        } catch (Exception | Error e) {
            throw new UnstorableException(
                    "its result could not be encoded (" + e.getClass().getName() + ")", e);
        }
        if (encoded.bytes().length > maxBytes) {
            throw new UnstorableException(
                    "its result has " + encoded.bytes().length + " bytes, and maxResultBytes leaves room for "
                            + maxBytes,
                    null);
        }
        return encoded.write();
    }

    /**
     * What to store for an effect that has happened, best first. The last choice always encodes, and is tiny, because
     * a result that cannot be stored must never free its key.
     */
    public List<byte[]> choices(Outcome<T> outcome, String subject) {
        List<byte[]> choices = new ArrayList<>(3);
        try {
            choices.add(encode(outcome));
        } catch (UnstorableException e) {
            Events.LOG.warn("The call with {} was carried out, but {}", subject, e.getMessage(), e.getCause());
        }
        if (standIn != null && outcome instanceof Outcome.Completed<T> completed && completed.value() != null) {
            try {
                choices.add(encode(new Outcome.Completed<>(standIn.apply(completed.value()), false)));
            } catch (UnstorableException | RuntimeException | Error e) {
                Events.LOG.warn("The stand-in for the result of the call with {} cannot be stored", subject, e);
            }
        }
        choices.add(StoredOutcome.of(StoredOutcome.Kind.NOT_STORED).write());
        return choices;
    }

    /** What a retry gets from a stored outcome. */
    public @SuppressWarnings("NullAway") // Only work whose type allows null can have stored one.
    Outcome<T> replay(byte[] stored, String subject) {
        try {
            StoredOutcome encoded = StoredOutcome.read(stored);
            return switch (encoded.kind()) {
                case VALUE -> new Outcome.Completed<>(codec.decode(encoded.bytes()), true);
                case NULL -> new Outcome.Completed<>(null, true);
                case REJECTION -> replayRejection(encoded, subject);
                case NOT_STORED ->
                    unavailable(
                            subject,
                            "no result is stored: it was too large or could not be encoded, or the call was abandoned",
                            null);
            };
        } catch (Exception e) {
            return unavailable(subject, "its stored result cannot be decoded", e);
        }
    }

    private StoredOutcome toStored(Outcome<T> outcome) throws Exception {
        if (outcome instanceof Outcome.Rejected<T> rejected) {
            Throwable thrown = rejected.rejection();
            Rejection<?> declared =
                    rejectionOf(thrown).orElseThrow(() -> new UnstorableException(undeclared(thrown), null));
            return new StoredOutcome(StoredOutcome.Kind.REJECTION, declared.name(), nonNull(declared.encode(thrown)));
        }
        T value = ((Outcome.Completed<T>) outcome).value();
        return value == null
                ? StoredOutcome.of(StoredOutcome.Kind.NULL)
                : new StoredOutcome(StoredOutcome.Kind.VALUE, "", nonNull(codec.encode(value)));
    }

    private Outcome<T> replayRejection(StoredOutcome encoded, String subject) throws Exception {
        for (Rejection<?> declared : rejections) {
            if (declared.name().equals(encoded.name())) {
                return new Outcome.Rejected<>(nonNull(declared.codec().decode(encoded.bytes())), true);
            }
        }
        return unavailable(subject, "its rejection " + Text.quote(encoded.name()) + " is no longer declared", null);
    }

    /** The most specific declaration that fits. */
    private Optional<Rejection<?>> rejectionOf(Throwable thrown) {
        return rejections.stream()
                .filter(declared -> declared.type().isInstance(thrown))
                .reduce((one, other) -> one.type().isAssignableFrom(other.type()) ? other : one);
    }

    private Outcome<T> unavailable(String subject, String why, @Nullable Throwable cause) {
        return new Outcome.Refused<>(new ResultUnavailableException(
                "The call with " + subject + " has been carried out, but " + why, cause));
    }

    private static <V> V nonNull(V fromCodec) {
        return Objects.requireNonNull(fromCodec, "The codec returned null");
    }
}
