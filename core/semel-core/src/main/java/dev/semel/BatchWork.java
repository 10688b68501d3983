package dev.semel;

import java.sql.Connection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@link TransactionalWork} for many items at once.
 *
 * @param <I> the type of the items
 */
@FunctionalInterface
public interface BatchWork<I, T extends @Nullable Object, X extends Exception> {
    /**
     * Writes the effects of the items that are new.
     *
     * @param fresh at least one item, in the batch's order
     * @return one result for each item, in the same order; an operation with {@link Codec#none()} may return an empty
     *     list
     */
    List<T> run(Connection connection, List<I> fresh) throws X;
}
