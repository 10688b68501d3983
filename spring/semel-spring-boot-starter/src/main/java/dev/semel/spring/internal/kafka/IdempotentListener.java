package dev.semel.spring.internal.kafka;

import java.lang.reflect.Method;
import java.time.Instant;
import java.util.Optional;

/** What a container's guard needs to know of an annotated listener method. */
public interface IdempotentListener {
    /** Finds the listener behind a method of a class. */
    interface Finder {
        /** Empty if the method is not idempotent. */
        Optional<IdempotentListener> find(Method method, Class<?> type);
    }

    /** Whether its inbox {@linkplain dev.semel.Inbox#admits admits} a record with this timestamp. */
    boolean admits(Instant timestamp);

    /** Whether it takes a list of records. */
    boolean isBatch();

    /** The failure of a start. The reason goes on from the method's name. */
    RuntimeException refusal(String reason);
}
