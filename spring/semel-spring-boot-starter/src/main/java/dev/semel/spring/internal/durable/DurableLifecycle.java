package dev.semel.spring.internal.durable;

import dev.semel.Semel;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.Ordered;

/** Lets durable work run in the background only while the context runs. It has the last phase, so it stops first. */
public final class DurableLifecycle implements SmartLifecycle, ApplicationListener<ContextClosedEvent>, Ordered {
    private final Semel semel;
    private final ApplicationContext context;
    private volatile boolean running;

    public DurableLifecycle(Semel semel, ApplicationContext context) {
        this.semel = semel;
        this.context = context;
    }

    @Override
    public void start() {
        running = true;
        semel.resumeDurableWork();
    }

    @Override
    public void stop() {
        running = false;
        semel.pauseDurableWork();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Spring's executors reject tasks from this event on, which would put a step that uses one in doubt. */
    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        if (event.getApplicationContext().equals(context)) {
            stop();
        }
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
