package dev.semel.torture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.testing.Ports;
import dev.semel.testkit.Relay;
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
    void aFaultOnALinkThatNothingUsesHasNotStruck() throws Exception {
        try (Relay relay = Relay.to("127.0.0.1", Ports.free())) {
            assertThat(new StoreLink(0, relay).suffer(Fault.CUT, new SplittableRandom(1)))
                    .isFalse();
        }
    }

    @Test
    void onlyFaultsThatStruckAreCounted() throws InterruptedException {
        Dummy dummy = new Dummy();

        Map<Fault, Long> counts = torment(dummy, 1);

        assertThat(dummy.suffered).contains(Fault.CUT, Fault.DELAY);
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
            assertThatThrownBy(() -> node.suffer(Fault.KILL, new SplittableRandom(1)))
                    .hasMessageContaining("died by itself");
        }
    }

    private static List<Fault> firstFaults(long seed) throws InterruptedException {
        Dummy dummy = new Dummy();
        torment(dummy, seed);
        return dummy.suffered;
    }

    private static Map<Fault, Long> torment(Dummy dummy, long seed) throws InterruptedException {
        AtomicBoolean enough = new AtomicBoolean();
        FaultSchedule schedule = new FaultSchedule(failure -> enough.set(true));
        schedule.run(List.of(dummy), Duration.ofMinutes(1), enough::get, new SplittableRandom(seed));
        return schedule.counts();
    }

    /** Only kills strike it, and it ends its schedule after twelve faults. */
    private static final class Dummy implements FaultTarget {
        final List<Fault> suffered = new ArrayList<>();

        @Override
        public List<Fault> deck() {
            return List.of(Fault.KILL, Fault.CUT, Fault.DELAY);
        }

        @Override
        public Duration rest() {
            return Duration.ofMillis(4);
        }

        @Override
        public boolean suffer(Fault fault, SplittableRandom random) {
            if (suffered.size() == 12) {
                throw new IllegalStateException("enough");
            }
            suffered.add(fault);
            return fault == Fault.KILL;
        }
    }
}
