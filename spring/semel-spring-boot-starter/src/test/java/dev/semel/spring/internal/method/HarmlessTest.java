package dev.semel.spring.internal.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.InDoubtException;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;

class HarmlessTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT =
            Contexts.start(new String[0], List.of("semel.store=memory"), Payments.class);

    private final Payments payments = CONTEXT.getBean(Payments.class);
    private final String key = Runs.newKey();

    /** Holds a port on which nothing listens. */
    @AutoClose
    private final Socket closed = new Socket();

    /** Takes connections, and never answers. */
    @AutoClose
    private ServerSocket silent;

    static class BankFailure extends RuntimeException {
        BankFailure(Throwable cause) {
            super(cause);
        }
    }

    static class Payments {
        @Bean
        static Predicate<Throwable> bankUnreachable() {
            return thrown -> thrown instanceof BankFailure && thrown.getCause() instanceof ConnectException;
        }

        @Idempotent(name = "pay", key = "#key", caller = "'ann'", harmless = ConnectException.class)
        void pay(String key, int port, boolean jdkClient) {
            charge(key, port, jdkClient);
        }

        @Idempotent(name = "wrapped", key = "#key", caller = "'ann'", harmlessWhen = "bankUnreachable")
        void wrapped(String key, int port) {
            try {
                charge(key, port, false);
            } catch (ResourceAccessException e) {
                throw new BankFailure(e.getCause());
            }
        }

        private static void charge(String key, int port, boolean jdkClient) {
            Runs.count(key);
            int millis = key.startsWith("silent") ? 200 : 60_000;
            JdkClientHttpRequestFactory jdk = new JdkClientHttpRequestFactory();
            SimpleClientHttpRequestFactory simple = new SimpleClientHttpRequestFactory();
            jdk.setReadTimeout(millis);
            simple.setReadTimeout(millis);
            RestClient.builder()
                    .requestFactory(jdkClient ? jdk : simple)
                    .build()
                    .post()
                    .uri("http://127.0.0.1:" + port + "/charges")
                    .retrieve()
                    .toBodilessEntity();
        }
    }

    @BeforeEach
    void takePorts() throws IOException {
        closed.bind(new InetSocketAddress(LOOPBACK, 0));
        silent = new ServerSocket(0, 8, LOOPBACK);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void freesTheKeyWhenRestClientCannotConnect(boolean jdkClient) {
        for (int run = 1; run <= 2; run++) {
            assertThatThrownBy(() -> payments.pay(key, closed.getLocalPort(), jdkClient))
                    .isInstanceOf(ResourceAccessException.class);
            assertThat(Runs.of(key)).isEqualTo(run);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void leavesAReadTimeoutInDoubtAndDoesNotAdviseCallingItsClassHarmless(boolean jdkClient) {
        String slow = "silent-" + key;
        assertThatThrownBy(() -> payments.pay(slow, silent.getLocalPort(), jdkClient))
                .isInstanceOf(ResourceAccessException.class);

        assertThatThrownBy(() -> payments.pay(slow, silent.getLocalPort(), jdkClient))
                .isInstanceOf(InDoubtException.class)
                .hasMessageNotContaining("If that exception");
        assertThat(Runs.of(slow)).isOne();
    }

    @Test
    void asksAPredicateBeanAboutAnyOtherWrapper() {
        String slow = "silent-" + key;
        assertThatThrownBy(() -> payments.wrapped(key, closed.getLocalPort())).isInstanceOf(BankFailure.class);
        assertThatThrownBy(() -> payments.wrapped(slow, silent.getLocalPort())).isInstanceOf(BankFailure.class);

        assertThatThrownBy(() -> payments.wrapped(key, closed.getLocalPort())).isInstanceOf(BankFailure.class);
        assertThatThrownBy(() -> payments.wrapped(slow, silent.getLocalPort())).isInstanceOf(InDoubtException.class);
        assertThat(List.of(Runs.of(key), Runs.of(slow))).containsExactly(2, 1);
    }
}
