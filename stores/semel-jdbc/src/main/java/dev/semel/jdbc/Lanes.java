package dev.semel.jdbc;

import org.jspecify.annotations.Nullable;

/**
 * A store's lanes. One carries all writes. A SQLite file that the store opened is read on another, since its
 * write-ahead log lets reads pass a commit. With a server and a pool of more than one, large results travel on another,
 * so that a slow link holds up no small ones; that lane has a connection only while it has work.
 */
final class Lanes {
    final Lane writer;
    final Lane reader;
    private final @Nullable Lane large;

    Lanes(Connector connector, Borrower.Terms terms, boolean ownsFile, boolean poolHasSpare) {
        writer = new Lane("semel-jdbc", connector, terms);
        reader = ownsFile ? new Lane("semel-jdbc-reader", connector, terms) : writer;
        large = poolHasSpare && !connector.dialect().isEmbedded()
                ? new Lane("semel-jdbc-large", connector, Borrower.Terms.BRIEF)
                : null;
        if (large != null) {
            writer.sendLargeTo(large);
        }
        if (terms.keeps()) {
            writer.awaitConnection();
        }
    }

    void close() {
        reader.close();
        writer.close();
        if (large != null) {
            large.close();
        }
    }
}
