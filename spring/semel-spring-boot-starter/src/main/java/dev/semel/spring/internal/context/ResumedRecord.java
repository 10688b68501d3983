package dev.semel.spring.internal.context;

import dev.semel.RecordInfo;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The record that a thread is resuming. */
public final class ResumedRecord {
    private static final ThreadLocal<RecordInfo> CURRENT = new ThreadLocal<>();

    private ResumedRecord() {}

    /** Calls {@code work} with this record as the thread's current one. */
    public static <V extends @Nullable Object> V runWith(RecordInfo record, Callable<V> work) throws Exception {
        RecordInfo outer = CURRENT.get();
        CURRENT.set(Objects.requireNonNull(record, "record"));
        try {
            return work.call();
        } finally {
            CURRENT.set(outer);
        }
    }

    public static @Nullable RecordInfo current() {
        return CURRENT.get();
    }
}
