package dev.semel.cli.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.cli.Run;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A gateway that others can reach is often one of several, or in a container, where the default file will not do. */
class ExplicitStoreTest extends ConfigFixture {

    @ParameterizedTest
    @ValueSource(strings = {"0.0.0.0:8080", "[::]:8080", "192.0.2.7:8080"})
    void aGatewayOffLoopbackNeedsAStoreFromAFlagAVariableOrTheFile(String address) {
        assertThat(check(UPSTREAM, "--listen", address).usageError()).contains("--store", "sqlite:");
        assertThat(check(UPSTREAM + "listen: '" + address + "'").usageError()).contains("line 2", "--store");

        assertThat(check(UPSTREAM, "--listen", address, "--store", "sqlite:semel.db")
                        .exit())
                .isZero();
        assertThat(check(UPSTREAM + "store: sqlite:semel.db", "--listen", address)
                        .exit())
                .isZero();
        variables.put("SEMEL_STORE", "sqlite:semel.db");
        assertThat(check(UPSTREAM + "listen: '" + address + "'").exit()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"8080", "localhost:8080", "127.0.0.2:8080", "[::1]:8080"})
    void aGatewayOnLoopbackHasTheDefaultStore(String address) {
        assertThat(check(UPSTREAM, "--listen", address).lines().get(0)).contains("semel.db");
    }

    /** The port is taken, so that a gateway which is wrongly let through cannot listen either. */
    @Test
    void theRefusalComesBeforeTheStoreOrThePortIsOpened() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String address = "0.0.0.0:" + taken.getLocalPort();

            assertThat(Run.semel("proxy", "--upstream", "http://127.0.0.1:1", "--listen", address)
                            .usageError())
                    .contains("--store");
        }
    }
}
