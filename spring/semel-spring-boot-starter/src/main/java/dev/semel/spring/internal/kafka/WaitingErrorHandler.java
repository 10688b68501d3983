package dev.semel.spring.internal.kafka;

import dev.semel.internal.Causes;
import dev.semel.kafka.internal.consumer.DecodingFailures;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.listener.CommonErrorHandler;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.support.converter.ConversionException;
import org.springframework.kafka.support.serializer.DeserializationException;
import org.springframework.messaging.converter.MessageConversionException;
import org.springframework.util.backoff.ExponentialBackOff;

/** The error handler of a guarded container. The application's handler gets only the records that really failed. */
final class WaitingErrorHandler {
    private WaitingErrorHandler() {}

    /** Wraps the application's handler. If there is none, no record is ever given up. */
    static CommonErrorHandler around(@Nullable CommonErrorHandler applicationHandler) {
        DefaultErrorHandler endlessRetry = newEndlessRetry();
        if (applicationHandler == null) {
            return endlessRetry;
        }
        endlessRetry.setSeekAfterError(applicationHandler.seeksAfterHandling());
        return Forwarding.proxy(
                CommonErrorHandler.class,
                (method, arguments) ->
                        Forwarding.call(mustWait(arguments) ? endlessRetry : applicationHandler, method, arguments));
    }

    /** Creates a handler that never gives up, for any exception. */
    private static DefaultErrorHandler newEndlessRetry() {
        ExponentialBackOff pauses = new ExponentialBackOff(50, 2);
        pauses.setMaxInterval(2_000);
        DefaultErrorHandler handler = new DefaultErrorHandler(pauses);
        handler.setClassifications(Map.of(), true);
        handler.setRetryListeners((record, failure, tries) -> GuardedConsumer.reportStall(record, failure));
        return handler;
    }

    private static boolean mustWait(@Nullable Object[] arguments) {
        return arguments.length > 0
                && arguments[0] instanceof Throwable thrown
                && Causes.chain(thrown)
                        .anyMatch(cause -> cause instanceof RecordMustWaitException
                                || (isDecoding(cause) && DecodingFailures.isOutage(cause)));
    }

    private static boolean isDecoding(Throwable cause) {
        return cause instanceof DeserializationException
                || cause instanceof ConversionException
                || cause instanceof MessageConversionException;
    }
}
