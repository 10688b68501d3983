package dev.semel.kafka;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns of topics that keep a record for longer than the inbox remembers its ID. It gives up when interrupted. */
record RetentionCheck(Map<String, ?> consumerSettings, List<String> topics, String group, Duration retention)
        implements Runnable {
    private static final Logger log = LoggerFactory.getLogger(InboxConsumer.class);

    @Override
    public void run() {
        Admin admin = Admin.create(Settings.connectionOf(consumerSettings, AdminClientConfig.configNames()));
        try {
            for (String topic : topics) {
                check(admin, topic);
            }
        } catch (InterruptedException e) {
            log.debug("The consumer stopped before the retention of its topics was known");
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    private void check(Admin admin, String topic) throws InterruptedException {
        try {
            admin.describeConfigs(List.of(new ConfigResource(ConfigResource.Type.TOPIC, topic)))
                    .all()
                    .get()
                    .values()
                    .forEach(config -> excess(config)
                            .ifPresent(kept -> log.warn(
                                    "The topic {} keeps records {}, but the inbox of {} remembers an ID for {} hours."
                                            + " An older record that is read again is handled again. Raise the inbox's"
                                            + " retention, or lower the topic's",
                                    topic,
                                    kept,
                                    group,
                                    retention.toHours())));
        } catch (ExecutionException | KafkaException e) {
            log.info("Could not compare the retention of {} with the inbox's: {}", topic, e.getMessage());
        }
    }

    private Optional<String> excess(Config config) {
        long millis = Long.parseLong(config.get(TopicConfig.RETENTION_MS_CONFIG).value());
        boolean deletes =
                config.get(TopicConfig.CLEANUP_POLICY_CONFIG).value().contains(TopicConfig.CLEANUP_POLICY_DELETE);
        if (millis < 0 || !deletes) {
            return Optional.of("for ever");
        }
        return millis > retention.toMillis()
                ? Optional.of("for " + Duration.ofMillis(millis).toHours() + " hours")
                : Optional.empty();
    }
}
