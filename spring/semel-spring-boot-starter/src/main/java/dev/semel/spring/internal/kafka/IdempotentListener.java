package dev.semel.spring.internal.kafka;

import java.lang.reflect.Method;
import java.time.Instant;
import java.util.Optional;

/** What a container's guard needs to know about an annotated listener method. */
public interface IdempotentListener {
    /** Finds the listener behind a method of a class. */
    interface Finder {
        /** Returns empty if the method is not idempotent. */
        Optional<IdempotentListener> find(Method method, Class<?> type);
    }

    /** Returns whether its inbox {@linkplain dev.semel.Inbox#admits admits} a record with this timestamp. */
    boolean admits(Instant timestamp);

    /** Returns whether it takes a list of records. */
    boolean isBatch();

    /** Returns the exception that fails the start. Its message is the method's name, followed by the reason. */
    RuntimeException refusal(String reason);
}
