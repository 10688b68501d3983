package dev.semel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;

/** The JVM has no option that makes it exit, as under {@code java -jar}. */
class OutOfMemoryTest {

    @ParameterizedTest
    @CsvSource({"swallowed, Serial", "swallowed, G1", "logged, Serial", "uncaught, Serial"})
    void aGatewayThatIsOutOfMemoryExits(String how, String collector) {
        try (Child gateway = ChildJvm.of(LeakingGateway.class)
                .options("-Xmx80m", "-XX:MaxDirectMemorySize=16m", "-XX:-UseSerialGC", "-XX:+Use" + collector + "GC")
                .options("-Dslf4j.provider=org.slf4j.jul.JULServiceProvider")
                .start(how)) {
            gateway.awaitLine("Listening on ");

            gateway.send("leak");

            assertThat(gateway.awaitExit()).isEqualTo(3);
            assertThat(gateway.lines()).anyMatch(line -> line.contains("Out of memory") && line.contains("-Xmx"));
        }
    }

    /** {@code semel proxy}, beside a thread that takes all memory once it reads a line. */
    static final class LeakingGateway {
        private static final List<Object> LEAK = new ArrayList<>();

        private LeakingGateway() {}

        public static void main(String[] arguments) {
            new Thread(() -> leak(arguments[0])).start();
            Main.main("proxy --upstream http://127.0.0.1:1 --listen 127.0.0.1:0 --store memory:".split(" ", -1));
        }

        private static void leak(String how) {
            boolean swallowed = how.equals("swallowed");
            boolean logged = how.equals("logged");
            try {
                while (System.in.available() == 0) {
                    Thread.sleep(10);
                }
                while (true) {
                    LEAK.add(swallowed ? new byte[16 * 1024] : ByteBuffer.allocateDirect(1 << 20));
                }
            } catch (OutOfMemoryError e) {
                if (logged) {
                    LoggerFactory.getLogger("library").warn("A task failed", new IllegalStateException(e));
                } else if (!swallowed) {
                    throw e;
                }
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
