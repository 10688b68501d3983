package dev.semel.kafka.internal.publisher;

import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Learns which cluster a producer has reached. A producer tells that to its serializers, so this is one. */
final class ClusterIdListener extends ByteArraySerializer implements ClusterResourceListener {
    private static final long WAIT_MILLIS = 200;

    private final CountDownLatch heard = new CountDownLatch(1);
    private final Runnable onChange;
    private volatile Optional<String> id = Optional.empty();

    /** @param onChange runs on the producer's network thread when another cluster answers than the first did */
    ClusterIdListener(Runnable onChange) {
        this.onChange = onChange;
    }

    @Override
    public void onUpdate(ClusterResource cluster) {
        Optional<String> now = Optional.ofNullable(cluster.clusterId());
        if (heard.getCount() > 0) {
            id = now;
            heard.countDown();
        } else if (!now.equals(id)) {
            onChange.run();
        }
    }

    /** The first cluster's ID. It waits briefly, and throws if no broker has answered. */
    Optional<String> id() {
        try {
            if (!heard.await(WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
                throw new TimeoutException("No broker has answered yet");
            }
            return id;
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }
}
