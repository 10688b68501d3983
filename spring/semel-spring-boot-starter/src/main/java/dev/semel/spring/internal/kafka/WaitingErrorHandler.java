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

/** The error handler of a guarded container. The application's own gets only the records that really failed. */
final class WaitingErrorHandler {
    private WaitingErrorHandler() {}

    /** Without a handler of the application's, no record is ever given up. */
    static CommonErrorHandler around(@Nullable CommonErrorHandler own) {
        DefaultErrorHandler patient = patient();
        if (own == null) {
            return patient;
        }
        patient.setSeekAfterError(own.seeksAfterHandling());
        return Forwarding.proxy(
                CommonErrorHandler.class,
                (method, arguments) -> Forwarding.call(mustWait(arguments) ? patient : own, method, arguments));
    }

    /** Never gives up, whatever the exception. */
    private static DefaultErrorHandler patient() {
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
