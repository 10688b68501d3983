package dev.semel.kafka.internal.publisher;

import dev.semel.kafka.KafkaPublisher;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Caches each topic's {@code min.insync.replicas}, and refreshes it in the background. It connects on first use. */
final class MinInSyncReplicas {
    private static final Logger log = LoggerFactory.getLogger(KafkaPublisher.class);
    private static final int REFRESH_INTERVAL_MILLIS = 2_000;
    private static final int MAX_TOPICS = 10_000;

    private static final class Minimum {
        volatile int replicas = 1;
        long staleAt = System.nanoTime();
    }

    private final Map<String, Object> settings;
    private final Map<String, Minimum> topics = new HashMap<>();
    private @Nullable Admin admin;

    MinInSyncReplicas(Map<String, Object> settings) {
        this.settings = settings;
    }

    /** Returns the broker's last answer, or 1 until there is one. It never waits. */
    int of(String topic) {
        if (topics.size() > MAX_TOPICS) {
            topics.clear();
        }
        Minimum minimum = topics.computeIfAbsent(topic, unknown -> new Minimum());
        if (System.nanoTime() - minimum.staleAt >= 0) {
            minimum.staleAt = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(REFRESH_INTERVAL_MILLIS);
            try {
                refresh(topic, minimum);
            } catch (KafkaException e) {
                logFailure(topic, e);
            }
        }
        return minimum.replicas;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Without an answer, the last value stays.
    private void refresh(String topic, Minimum minimum) {
        if (admin == null) {
            admin = Admin.create(settings);
        }
        List<ConfigResource> wanted = List.of(new ConfigResource(ConfigResource.Type.TOPIC, topic));
        admin.describeConfigs(wanted, new DescribeConfigsOptions().timeoutMs(5 * REFRESH_INTERVAL_MILLIS))
                .all()
                .thenApply(configs -> configs.values().iterator().next())
                .thenApply(config -> Integer.parseInt(
                        config.get(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG).value()))
                .whenComplete((replicas, failure) -> {
                    if (failure == null) {
                        minimum.replicas = replicas;
                    } else {
                        logFailure(topic, failure);
                    }
                });
    }

    private static void logFailure(String topic, Throwable failure) {
        log.debug("Could not read min.insync.replicas of {}: {}", topic, failure.toString());
    }

    void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
            admin = null;
        }
    }
}
