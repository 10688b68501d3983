package dev.semel.spring.internal.context;

import java.util.List;
import java.util.stream.Stream;

/** Tells from a thread's stack what set it to work. A task that another thread handed over shows none of these. */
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

    /** Whether the thread is handling a broker's message. Its retries come the same way, so they have the same caller. */
    public static boolean isMessageListener() {
        return hasFrameIn(LISTENERS) && !hasFrameIn(WEB_SOCKETS);
    }

    /** Whether the thread works for itself, as the main thread, a request, a listener, a job and a resolver do. */
    public static boolean isKnown() {
        return Thread.currentThread().getName().equals("main") || hasFrameIn(ALL);
    }

    private static boolean hasFrameIn(List<String> prefixes) {
        return StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .anyMatch(type -> prefixes.stream().anyMatch(type::startsWith)));
    }
}
