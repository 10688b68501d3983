package dev.semel.torture.fault;

import static java.time.Duration.ofMillis;

import dev.semel.testkit.Relay;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The network between one node and the store. A fault counts only if the node's traffic ran into it. */
record StoreLink(int node, Relay relay) implements FaultTarget {

    @Override
    public List<Fault> faults() {
        return List.of(Fault.CUT, Fault.OUTAGE, Fault.PARTITION, Fault.DELAY, Fault.LOST_REQUEST, Fault.LOST_REPLY);
    }

    @Override
    public Duration faultInterval() {
        return ofMillis(2_500);
    }

    @Override
    public boolean inject(Fault fault, SplittableRandom random) throws InterruptedException, ExecutionException {
        // Shorter than the store's time-out and the lease, or longer.
        long millis = random.nextLong(200, 2_000);
        try {
            return switch (fault) {
                case LOST_REQUEST -> awaitTriggered(relay.dropNextRequest());
                case LOST_REPLY -> awaitTriggered(relay.dropNextReply());
                case DELAY -> delay(ofMillis(millis), random.nextBoolean());
                case PARTITION -> partition(millis, random.nextBoolean());
                default -> cut(fault == Fault.OUTAGE ? millis / 2 : 0);
            };
        } finally {
            relay.restore();
        }
    }

    private boolean delay(Duration delay, boolean request) throws InterruptedException, ExecutionException {
        Relay.Fault late = request ? Relay.Fault.delayRequest(delay) : Relay.Fault.delayReply(delay);
        return awaitTriggered(relay.onNextRequest("", late));
    }

    private boolean partition(long millis, boolean losesBacklog) throws InterruptedException, ExecutionException {
        if (!awaitTriggered(relay.onNextRequest("", Relay.Fault.none()))) {
            return false;
        }
        relay.blackHole();
        Thread.sleep(millis);
        if (losesBacklog) {
            relay.cut();
        }
        return true;
    }

    private boolean cut(long refuseMillis) throws InterruptedException, ExecutionException {
        if (!awaitTriggered(relay.onNextRequest("", Relay.Fault.none()))) {
            return false;
        }
        if (refuseMillis == 0) {
            relay.cut();
        } else {
            relay.refuse();
            Thread.sleep(refuseMillis);
        }
        return true;
    }

    private static boolean awaitTriggered(Future<Void> trigger) throws InterruptedException, ExecutionException {
        try {
            trigger.get(2, TimeUnit.SECONDS);
            return true;
        } catch (TimeoutException noTraffic) {
            return false;
        }
    }

    @Override
    public String toString() {
        return "link of node " + node;
    }
}
