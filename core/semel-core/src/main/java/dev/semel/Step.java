package dev.semel;

import dev.semel.internal.Checks;
import dev.semel.internal.call.Effect;
import dev.semel.internal.codec.OutcomeCodec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A named part of a {@link SteppedOperation}. After it has finished, its result is stored and it never runs again. The
 * name, 1 to 100 bytes, is stored, so it must not change while records are unfinished. Immutable.
 */
public abstract sealed class Step<R extends @Nullable Object> {
    private final String name;
    private final Codec<R> codec;

    private Step(String name, Codec<R> codec) {
        this.name = Checks.name("step's name", name);
        this.codec = Objects.requireNonNull(codec, "codec");
    }

    /**
     * Creates a step whose writes are all in the store's SQL database. They commit together with its record, so the
     * step is never in doubt.
     */
    public static <R extends @Nullable Object> Database<R> database(String name, Codec<R> codec) {
        return new Database<>(name, codec);
    }

    /**
     * Creates a step whose effect is outside the store's database. It has its own downstream key, and is in doubt if it
     * is interrupted.
     */
    public static <R extends @Nullable Object> Outside<R> outside(String name, Codec<R> codec) {
        return new Outside<>(name, codec, Doubt.hold());
    }

    /** Returns the step's name. */
    public final String name() {
        return name;
    }

    final Codec<R> codec() {
        return codec;
    }

    @Override
    public final String toString() {
        return name;
    }

    /** See {@link Step#database}. */
    public static final class Database<R extends @Nullable Object> extends Step<R> {
        private Database(String name, Codec<R> codec) {
            super(name, codec);
        }
    }

    /** See {@link Step#outside}. */
    public static final class Outside<R extends @Nullable Object> extends Step<R> {
        private final Doubt<R> doubt;

        private Outside(String name, Codec<R> codec, Doubt<R> doubt) {
            super(name, codec);
            this.doubt = doubt;
        }

        /** Returns a copy of this step with the given doubt policy. The default is {@link Doubt#hold()}. */
        public Outside<R> whenInDoubt(Doubt<R> policy) {
            return new Outside<>(name(), codec(), Objects.requireNonNull(policy, "policy"));
        }

        /** Returns whether its doubt policy asks a resolver. */
        public boolean hasResolver() {
            return doubt.hasResolver();
        }

        Effect<R> effect(OutcomeCodec<?> operation) {
            return doubt.effect(operation.forStep(codec()));
        }
    }
}
