package dev.semel;

import dev.semel.internal.Checks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The settings of operations that run under a lease, with or without steps. Not thread-safe.
 *
 * @param <B> the builder's own type
 */
public abstract class LeasedOperationBuilder<T extends @Nullable Object, B extends LeasedOperationBuilder<T, B>>
        extends OperationBuilder<T, B> {
    private final List<Class<? extends Throwable>> harmless = new ArrayList<>();
    private Duration lease;

    LeasedOperationBuilder(Semel semel, String name, Codec<T> codec) {
        super(semel, name, codec);
        this.lease = semel.lease();
    }

    /**
     * How long after its owner's last sign of life a record falls into doubt. The lease is renewed at a third, so work
     * may take far longer. The default is the {@link Semel.Builder#lease Semel's}.
     */
    public B lease(Duration lease) {
        this.lease = Checks.lease(lease);
        return self();
    }

    /**
     * Declares that an exception, or a subclass, always means that nothing happened, so a retry runs afresh. A failure
     * to connect qualifies. A timeout never does.
     */
    public B harmless(Class<? extends Throwable> type) {
        harmless.add(Objects.requireNonNull(type, "type"));
        return self();
    }

    final Definition<T> define(Results<T> results, boolean stepped, Map<String, Effect<?>> effects) {
        return define(results, lease, harmless, stepped, effects);
    }
}
