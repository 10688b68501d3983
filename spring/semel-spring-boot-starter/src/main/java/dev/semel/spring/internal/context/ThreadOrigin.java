package dev.semel.spring.internal.context;

import java.util.List;
import java.util.stream.Stream;

/** Finds out from a thread's stack what started its work. A task from another thread has none of these frames. */
public final class ThreadOrigin {
    private static final List<String> LISTENERS = List.of(
            "org.springframework.messaging.handler.invocation.",
            "org.springframework.kafka.listener.",
            "org.springframework.amqp.rabbit.listener.",
            "org.springframework.jms.listener.",
            "org.springframework.pulsar.listener.",
            "org.springframework.data.redis.listener.",
            "org.springframework.data.redis.stream.",
            "org.springframework.integration.endpoint.",
            "org.apache.kafka.streams.",
            "org.apache.rocketmq.client.",
            "dev.semel.kafka.");

    /** These messages come from users, but pass through the same classes as a broker's. */
    private static final List<String> WEB_SOCKETS = List.of("org.springframework.messaging.simp.annotation.");

    private static final List<String> ALL = Stream.concat(
                    LISTENERS.stream(),
                    Stream.of(
                            "jakarta.servlet.",
                            "org.springframework.boot.SpringApplication",
                            "org.springframework.scheduling.support.ScheduledMethodRunnable",
                            "org.springframework.scheduling.support.DelegatingErrorHandlingRunnable",
                            "org.springframework.batch.",
                            "org.quartz.",
                            "dev.semel.internal.doubt.ResolverCall"))
            .toList();

    private ThreadOrigin() {}

    /** Returns whether the thread handles a broker's message. Retries come the same way, with the same caller. */
    public static boolean isMessageListener() {
        return hasFrameIn(LISTENERS) && !hasFrameIn(WEB_SOCKETS);
    }

    /** Returns whether this is the main thread, or runs a request, a listener, a job or a resolver. */
    public static boolean isKnown() {
        return Thread.currentThread().getName().equals("main") || hasFrameIn(ALL);
    }

    private static boolean hasFrameIn(List<String> prefixes) {
        return StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .anyMatch(type -> prefixes.stream().anyMatch(type::startsWith)));
    }
}
