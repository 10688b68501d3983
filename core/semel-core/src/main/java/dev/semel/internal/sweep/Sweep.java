package dev.semel.internal.sweep;

import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.RecordScanner;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the namespace's unfinished records whose deadline has passed, and gives them to handlers. Each round reads a
 * bounded number and the next goes on from there, so records that no handler can settle do not hide the others.
 */
public final class Sweep {
    private static final int PAGE_SIZE = 500;
    private static final int PAGES_PER_ROUND = 10;

    private final Engine engine;
    private final List<Consumer<DecodedRecord>> handlers;
    private volatile @Nullable String cursor;

    /** @param handlers each is given every record, without its payload, and picks those that are due for it */
    Sweep(Engine engine, List<Consumer<DecodedRecord>> handlers) {
        this.engine = engine;
        this.handlers = handlers;
    }

    void round() {
        for (int pages = 0; pages < PAGES_PER_ROUND; pages++) {
            RecordScanner.Batch page = new RecordScanner(engine).read(false, cursor, PAGE_SIZE);
            page.records().forEach(this::handle);
            cursor = page.mayHaveMoreOverdue() ? page.next() : null;
            if (cursor == null) {
                return;
            }
        }
    }

    private void handle(DecodedRecord listed) {
        if (!engine.inFlight().isClosing() && listed.request().namespace().equals(engine.namespace())) {
            handlers.forEach(handler -> handler.accept(listed));
        }
    }
}
