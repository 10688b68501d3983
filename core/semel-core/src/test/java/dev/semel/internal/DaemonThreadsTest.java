package dev.semel.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.Test;

class DaemonThreadsTest {
    private static final InheritableThreadLocal<String> TENANT = new InheritableThreadLocal<>();

    @Test
    void threadsAreDaemonsWithTheGivenNames() {
        ThreadFactory numbered = DaemonThreads.numbered("worker-");

        assertThat(numbered.newThread(() -> {}).getName()).isEqualTo("worker-1");
        assertThat(numbered.newThread(() -> {}).getName()).isEqualTo("worker-2");
        assertThat(DaemonThreads.named("log").newThread(() -> {}))
                .returns("log", Thread::getName)
                .returns(true, Thread::isDaemon);
    }

    @Test
    void aThreadDoesNotInheritThreadLocalValues() throws Exception {
        FutureTask<String> seen = new FutureTask<>(TENANT::get);
        TENANT.set("acme");
        DaemonThreads.create("reader", seen).start();
        TENANT.remove();

        assertThat(seen.get()).isNull();
    }
}
