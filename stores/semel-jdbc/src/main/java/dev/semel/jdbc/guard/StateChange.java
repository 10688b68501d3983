package dev.semel.jdbc.guard;

import dev.semel.jdbc.internal.guard.Identifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * An allowed change of a state column, such as from unpaid to paid. States are bound like the values of {@link
 * Columns}. Immutable, so you can define it once.
 *
 * @param <S> the type of the states
 */
public final class StateChange<S> {
    private final Identifier column;
    private final List<S> from;
    private final S to;

    private StateChange(Identifier column, List<S> from, S to) {
        this.column = column;
        this.from = List.copyOf(from);
        this.to = Objects.requireNonNull(to, "to");
        if (from.contains(to)) {
            throw new IllegalArgumentException("A change of " + column + " cannot start from the state that it leads"
                    + " to, since a repeat could not be told from the first time");
        }
    }

    /**
     * Returns the change of {@code column} from one state to another.
     *
     * @throws IllegalArgumentException if the name is not valid, or the states are equal
     */
    public static <S> StateChange<S> of(String column, S from, S to) {
        return new StateChange<>(Identifier.of(column), List.of(from), to);
    }

    /**
     * Returns the same change, allowed from one more state.
     *
     * @throws IllegalArgumentException if that is the state it leads to
     */
    public StateChange<S> orFrom(S state) {
        List<S> more = new ArrayList<>(from);
        more.add(state);
        return new StateChange<>(column, more, to);
    }

    Identifier column() {
        return column;
    }

    List<S> from() {
        return from;
    }

    S to() {
        return to;
    }

    @Override
    public String toString() {
        return column + " from " + from + " to " + to;
    }
}
