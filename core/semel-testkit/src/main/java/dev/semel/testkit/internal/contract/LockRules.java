package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.semel.HeldLock;
import dev.semel.NamedLock;
import dev.semel.StoreUnavailableException;
import dev.semel.testkit.FaultyStore.Fault;
import dev.semel.testkit.FaultyStore.Request;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Named locks. */
public abstract class LockRules extends EngineGroup {

    @Test
    void holdersTakeTurnsWithRisingTokens() {
        List<NamedLock> lock =
                List.of(node().semel().lock("report"), node().semel().lock("report"));
        AtomicInteger inside = new AtomicInteger();
        List<Long> tokens = new CopyOnWriteArrayList<>();

        List<Integer> othersInside = race(6, (store, i) -> {
            try (HeldLock held = acquire(lock.get(i % 2))) {
                int others = inside.getAndIncrement();
                tokens.add(held.fencingToken());
                assertThat(lock.get(i % 2).tryAcquire()).isEmpty();
                inside.decrementAndGet();
                return CompletableFuture.completedFuture(others);
            }
        });

        assertThat(othersInside).containsOnly(0);
        assertThat(tokens).hasSize(6).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void aWaitIsBoundedAndOtherNamesAndNamespacesAreFree() throws InterruptedException {
        TestNode other = node();
        try (HeldLock held = acquire(node().semel().lock("report"))) {
            assertThat(other.semel().lock("report").tryAcquire(Duration.ofMillis(30)))
                    .isEmpty();

            acquire(other.semel().lock("Report")).close();
            acquire(node(settings -> settings.namespace(newName())).semel().lock("report"))
                    .close();
            assertThat(held.isHeld()).isTrue();
        }
    }

    @Test
    void aHolderThatIsCutOffLearnsOfItsLossBeforeTheLockPassesOnAndCannotFreeItsSuccessor() {
        TestNode first = node();
        NamedLock lock = node().semel().lock("report");
        HeldLock former = acquire(first.semel().lock("report", SHORT_LEASE));
        first.link().disconnect();

        try (HeldLock successor = acquire(lock)) {
            assertThat(former.isHeld()).isFalse();
            get(former.lost());
            first.link().restore();
            former.close();

            assertThat(successor.fencingToken()).isGreaterThan(former.fencingToken());
            assertThat(lock.tryAcquire()).isEmpty();
        }
    }

    @Test
    void anAcquisitionWhoseReplyIsLostDoesNotKeepTheLock() {
        TestNode node = node();
        NamedLock lock = node.semel().lock("report");
        node.link().failNext(Request.LEASE, Fault.LOSE_REPLY);

        assertThatThrownBy(lock::tryAcquire).isInstanceOf(StoreUnavailableException.class);

        acquire(lock).close();
    }

    private static HeldLock acquire(NamedLock lock) {
        return assertDoesNotThrow(() -> lock.tryAcquire(Duration.ofMinutes(1))).orElseThrow();
    }
}
