package dev.semel.spring.internal.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class MetricsTest {

    static class Mail {
        @Idempotent(name = "mail", key = "#id")
        public String send(String id) {
            if (id.equals("lost")) {
                throw new IllegalStateException("the server hung up");
            }
            return "sent";
        }
    }

    @Test
    void theEnginesMetersStandBesideTheObservationAndCountEachCallOnce() {
        Contexts.runner("Metrics", "CompositeMeterRegistry", "SimpleMetricsExport", "Observation")
                .withPropertyValues("semel.store=memory", "management.metrics.tags.region=eu")
                .withUserConfiguration(Mail.class)
                .run(context -> {
                    Mail mail = context.getBean(Mail.class);
                    mail.send("a");
                    mail.send("a");
                    assertThatIllegalStateException().isThrownBy(() -> mail.send("lost"));

                    MeterRegistry registry = context.getBean(MeterRegistry.class);
                    for (String outcome : new String[] {"completed", "replayed", "in-doubt"}) {
                        String[] tags = {"operation", "mail", "outcome", outcome, "region", "eu"};
                        assertThat(registry.get("semel.calls")
                                        .tags(tags)
                                        .counter()
                                        .count())
                                .isEqualTo(1);
                        assertThat(registry.get("semel.method")
                                        .tags(tags)
                                        .timer()
                                        .count())
                                .isEqualTo(1);
                    }
                    assertThat(registry.get("semel.store.latency")
                                    .tag("request", "claim")
                                    .timer()
                                    .count())
                            .isEqualTo(3);
                    await().atMost(Duration.ofMinutes(1))
                            .until(() -> registry.get("semel.in.doubt").gauge().value() == 1);
                });
    }
}
