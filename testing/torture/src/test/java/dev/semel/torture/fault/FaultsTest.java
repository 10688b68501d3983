package dev.semel.torture.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.testing.Ports;
import dev.semel.testkit.Relay;
import dev.semel.torture.harness.Workspace;
import dev.semel.torture.node.Scenario;
import dev.semel.torture.node.Setup;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FaultsTest {

    @Test
    void aFaultOnALinkThatNothingUsesTakesNoEffect() throws Exception {
        try (Relay relay = Relay.to("127.0.0.1", Ports.free())) {
            assertThat(new StoreLink(0, relay).inject(Fault.CUT, new SplittableRandom(1)))
                    .isFalse();
        }
    }

    @Test
    void onlyFaultsThatTookEffectAreCounted() throws InterruptedException {
        Dummy dummy = new Dummy();

        Map<Fault, Long> counts = injectFaults(dummy, 1);

        assertThat(dummy.injected).contains(Fault.CUT, Fault.DELAY);
        assertThat(counts).containsOnlyKeys(Fault.KILL);
    }

    @Test
    void aSeedChoosesTheFaults() throws InterruptedException {
        assertThat(firstFaults(1)).isEqualTo(firstFaults(1)).isNotEqualTo(firstFaults(2));
    }

    @Test
    void aNodeThatDiesByItselfIsAFailureAndNoKill(@TempDir Path directory) {
        Setup withNobodyToCall = new Setup(1, Scenario.LEASED, true, Ports.free(), "", "", Duration.ZERO);

        try (NodeProcess node =
                new NodeProcess(1, skew -> withNobodyToCall, () -> false, new Workspace(directory, directory))) {
            assertThatThrownBy(node::awaitReady).hasMessage("node 1 died by itself, with exit code 1");
            assertThatThrownBy(() -> node.inject(Fault.KILL, new SplittableRandom(1)))
                    .hasMessageContaining("died by itself");
        }
    }

    private static List<Fault> firstFaults(long seed) throws InterruptedException {
        Dummy dummy = new Dummy();
        injectFaults(dummy, seed);
        return dummy.injected;
    }

    private static Map<Fault, Long> injectFaults(Dummy dummy, long seed) throws InterruptedException {
        AtomicBoolean enough = new AtomicBoolean();
        FaultSchedule schedule = new FaultSchedule(failure -> enough.set(true));
        schedule.run(List.of(dummy), Duration.ofMinutes(1), enough::get, new SplittableRandom(seed));
        return schedule.counts();
    }

    /** Only kills take effect on it, and it ends its schedule after twelve faults. */
    private static final class Dummy implements FaultTarget {
        final List<Fault> injected = new ArrayList<>();

        @Override
        public List<Fault> faults() {
            return List.of(Fault.KILL, Fault.CUT, Fault.DELAY);
        }

        @Override
        public Duration faultInterval() {
            return Duration.ofMillis(4);
        }

        @Override
        public boolean inject(Fault fault, SplittableRandom random) {
            if (injected.size() == 12) {
                throw new IllegalStateException("enough");
            }
            injected.add(fault);
            return fault == Fault.KILL;
        }
    }
}
