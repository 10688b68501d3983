package dev.semel.internal.inbox;

import dev.semel.internal.LogLimit;
import dev.semel.internal.Text;
import dev.semel.internal.runtime.Events;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Logs the messages that an inbox took for copies, at most once in ten seconds. Nothing tells a copy from a second
 * message that inherited the ID, so each kind of drop leaves a trace. Thread-safe.
 */
public final class DuplicateLog {
    private final String group;
    private final Consumer<String> log;
    private final String content;
    private final AtomicLong count = new AtomicLong();
    private final LogLimit limit = new LogLimit(1);

    private DuplicateLog(String group, Consumer<String> log, String content) {
        this.group = group;
        this.log = log;
        this.content = content;
    }

    public static DuplicateLog withSameContent(String group) {
        return new DuplicateLog(group, Events.LOG::info, "the same content");
    }

    public static DuplicateLog withOtherContent(String group) {
        return new DuplicateLog(group, Events.LOG::warn, "other content, which it is set to ignore");
    }

    public void add(String id) {
        long total = count.incrementAndGet();
        if (limit.allows()) {
            log.accept("The inbox of " + Text.quote(group) + " dropped a message with the handled ID " + Text.quote(id)
                    + " and " + content + " (" + total + " so far). If one message was split into several, derive an"
                    + " ID for each");
        }
    }
}
