package dev.semel.spring.internal.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Codec;
import dev.semel.KeyCancelledException;
import dev.semel.Resolution;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.IdempotentCall;
import dev.semel.spring.IdempotentCalls;
import dev.semel.spring.Runs;
import dev.semel.spring.UnusableKeyException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.annotation.Transactional;

class IdempotentCallsTest {
    private static final Step.Outside<Void> CHARGE = Step.outside("charge", Codec.none());

    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT = Contexts.start(
            Contexts.withJdbc("Jackson"),
            List.of("spring.datasource.url=" + Contexts.newH2(), "semel.store-timeout=30s"),
            Methods.class);

    private final Methods methods = CONTEXT.getBean(Methods.class);
    private final IdempotentCalls calls = CONTEXT.getBean(IdempotentCalls.class);
    private final String key = Runs.newKey();

    static class Methods {
        @Bean
        static Step<Void> charge() {
            return CHARGE;
        }

        @Idempotent(name = "leased", key = "#key")
        public Integer leased(String key) {
            return Runs.count(key);
        }

        @Transactional
        @Idempotent(name = "transactional", key = "#key", caller = "'shop'")
        public Integer transactional(String key) {
            return Runs.count(key);
        }

        @Idempotent(name = "stepped", key = "#key", steps = "charge")
        public Integer stepped(String key) {
            return Runs.count(key);
        }

        @Idempotent(name = "by-user", key = "#key", caller = "#user")
        public Integer byUser(String key, String user) {
            return Runs.count(key);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"leased", "transactional", "stepped"})
    void findsTheResultOfACallAndDoesNotCancelIt(String name) {
        IdempotentCall call = calls.of(name, key);
        assertThat(call.status().state()).isEqualTo(State.ABSENT);

        run(name);

        assertThat(call.status().result()).contains(1);
        assertThat(call.cancel().result()).contains(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"leased", "transactional", "stepped"})
    void cancelsACallThatHasNotArrived(String name) {
        assertThat(calls.of(name, key).cancel().state()).isEqualTo(State.CANCELLED);

        assertThatThrownBy(() -> run(name)).isInstanceOf(KeyCancelledException.class);
        assertThat(Runs.of(key)).isZero();
    }

    @Test
    void neverGuessesWhoseCallIsMeant() {
        methods.byUser(key, "ann");
        IdempotentCall call = calls.of("by-user", key);

        assertThatThrownBy(call::cancel).hasMessageContaining("Name the caller");
        assertThat(call.caller("ann").cancel().state()).isEqualTo(State.COMPLETED);
        assertThatThrownBy(call.caller("ann").tenant("acme")::cancel).hasMessageContaining("no CallContext");
        assertThatThrownBy(calls.of("leased", key).caller("ann")::status).hasMessageContaining("their own caller");
    }

    @Test
    void saysWhatIsWrongWithANameAKeyOrACallback() {
        assertThatThrownBy(() -> calls.of("lesed", key)).hasMessageContainingAll("\"lesed\"", "leased");
        assertThatThrownBy(calls.of("leased", " ")::status).isInstanceOf(UnusableKeyException.class);
        assertThatThrownBy(() -> calls.of("stepped", key).settle(CHARGE, Resolution.happened(null)))
                .hasMessageContaining("is not durable");
    }

    private void run(String name) {
        switch (name) {
            case "leased" -> methods.leased(key);
            case "stepped" -> methods.stepped(key);
            default -> methods.transactional(key);
        }
    }
}
