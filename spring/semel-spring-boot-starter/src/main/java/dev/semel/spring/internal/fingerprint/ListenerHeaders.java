package dev.semel.spring.internal.fingerprint;

import dev.semel.http.internal.caller.KnownHeaders;
import java.lang.reflect.Parameter;
import java.util.regex.Pattern;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;

/** Recognizes the parameters of a listener that take a header which describes one delivery, not the message. */
final class ListenerHeaders {
    private static final Pattern OF_DELIVERY = Pattern.compile("id|timestamp|(kafka_|retry_topic-|semel-|spring).*");

    private ListenerHeaders() {}

    /** Returns true also for a parameter that takes all the headers, since those include the offset. */
    static boolean differsBetweenCopies(Parameter parameter) {
        MergedAnnotations marks = MergedAnnotations.from(parameter.getAnnotations());
        MergedAnnotation<Header> header = marks.get(Header.class);
        if (!header.isPresent()) {
            return marks.isPresent(Headers.class);
        }
        String name = header.getString("name").isEmpty() ? parameter.getName() : header.getString("name");
        return !name.equals(KafkaHeaders.RECEIVED_KEY)
                && (OF_DELIVERY.matcher(name).matches() || !KnownHeaders.mayBePartOfRequest(name));
    }
}
