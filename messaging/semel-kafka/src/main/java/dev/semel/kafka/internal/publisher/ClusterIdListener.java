package dev.semel.kafka.internal.publisher;

import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Learns which cluster a producer has reached. It is a serializer, because a producer notifies those. */
final class ClusterIdListener extends ByteArraySerializer implements ClusterResourceListener {
    private static final long WAIT_MILLIS = 200;

    private final CountDownLatch firstAnswer = new CountDownLatch(1);
    private final Runnable onChange;
    private volatile Optional<String> id = Optional.empty();

    /** @param onChange runs on the producer's network thread when a different cluster answers */
    ClusterIdListener(Runnable onChange) {
        this.onChange = onChange;
    }

    @Override
    public void onUpdate(ClusterResource cluster) {
        Optional<String> current = Optional.ofNullable(cluster.clusterId());
        if (firstAnswer.getCount() > 0) {
            id = current;
            firstAnswer.countDown();
        } else if (!current.equals(id)) {
            onChange.run();
        }
    }

    /** Returns the first cluster's ID. It waits briefly, and throws if no broker has answered. */
    Optional<String> id() {
        try {
            if (!firstAnswer.await(WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
                throw new TimeoutException("No broker has answered yet");
            }
            return id;
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
