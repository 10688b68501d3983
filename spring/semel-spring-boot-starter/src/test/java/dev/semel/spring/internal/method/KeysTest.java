package dev.semel.spring.internal.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.KeyReusedException;
import dev.semel.spring.Contexts;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import dev.semel.spring.UnusableKeyException;
import dev.semel.store.Store;
import java.security.Principal;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.ui.ExtendedModelMap;
import org.springframework.ui.Model;

public class KeysTest {
    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT =
            Contexts.start(new String[0], List.of("semel.store=memory"), Keys.class);

    private final Keys keys = CONTEXT.getBean(Keys.class);
    private final String key = Runs.newKey();

    public record Request(String id, Request parent, long amount) {}

    record Account(String getName) implements Principal {}

    /** Each method gives the key that it ran under. */
    static class Keys {
        @Idempotent(name = "whole", key = "#id")
        String whole(String id) {
            return key();
        }

        @Idempotent(name = "joined", key = "'order:' + #id + ':' + 1")
        String joined(String id) {
            return key();
        }

        @Idempotent(name = "formatted", key = "T(String).format('order:%s', #p0)")
        String formatted(String id) {
            return key();
        }

        @Idempotent(name = "trimmed", key = "('order:' + #id).trim()")
        String trimmed(String id) {
            return key();
        }

        @Idempotent(name = "listed", key = "{'order', #id}")
        String listed(String id) {
            return key();
        }

        @Idempotent(name = "nested", key = "'order:' + #request.parent.id")
        String nested(Request request) {
            return key();
        }

        @Idempotent(name = "wrapped", key = "'order:' + #id")
        String wrapped(Optional<String> id) {
            return key();
        }

        @Idempotent(name = "chosen", key = "#a != null ? 'a:' + #a : (#b ?: 'c:' + #c)")
        String chosen(String a, String b, String c) {
            return key();
        }

        @Idempotent(name = "either", key = "(#a != null ? 'a:' + #a : 'b:' + #b).trim()")
        String either(String a, String b) {
            return key();
        }

        @Idempotent(name = "register", key = "#key")
        int register(String key, Account account) {
            return Runs.count(key);
        }

        @Idempotent(
                name = "formatted-object",
                key = "T(String).format('order:%s:%s', 1, #anything)",
                fingerprint = "''")
        String formattedObject(Object anything) {
            return key();
        }

        @Idempotent(name = "opaque", key = "#anything", fingerprint = "''")
        String opaque(Object anything) {
            return key();
        }

        @Idempotent(name = "optional", key = "'order:' + #id", keyOptional = true)
        String optional(String id, String name) {
            return CurrentCall.findAttempt().isPresent() + " " + Runs.count(name);
        }

        @Idempotent(name = "circumstances", key = "#request.id")
        int circumstances(Request request, Principal user, Model model, @AuthenticationPrincipal Object account) {
            return Runs.count(request.id());
        }

        @Idempotent(name = "narrowed", key = "#request.id", fingerprint = "{#request.amount}", caller = "#tenant")
        int narrowed(Request request, String tenant, Instant sentAt) {
            return Runs.count(request.id());
        }

        private static String key() {
            return CurrentCall.attempt().key();
        }
    }

    static Stream<Named<BiFunction<Keys, String, String>>> expressions() {
        return Stream.of(
                Named.of("whole", Keys::whole),
                Named.of("joined", Keys::joined),
                Named.of("formatted", Keys::formatted),
                Named.of("trimmed", Keys::trimmed),
                Named.of("listed", Keys::listed),
                Named.of("nested", (keys, id) -> keys.nested(new Request("", new Request(id, null, 0), 0))),
                Named.of("wrapped", (keys, id) -> keys.wrapped(Optional.ofNullable(id))),
                Named.of("either", (keys, id) -> keys.either(null, id)),
                Named.of("chosen", (keys, id) -> keys.chosen(null, null, id)));
    }

    @ParameterizedTest
    @MethodSource("expressions")
    void refusesAKeyWithANullOrBlankPart(BiFunction<Keys, String, String> method) {
        assertThat(method.apply(keys, key)).contains(key);

        for (String id : new String[] {null, "", " \t"}) {
            assertThatThrownBy(() -> method.apply(keys, id))
                    .isInstanceOfSatisfying(
                            UnusableKeyException.class,
                            e -> assertThat(e.isMissing()).isTrue())
                    .hasMessageContaining("KeysTest$Keys.");
        }
    }

    @Test
    void refusesAKeyWhosePathLeadsThroughNull() {
        assertThatThrownBy(() -> keys.nested(new Request("", null, 0))).isInstanceOf(UnusableKeyException.class);
    }

    @Test
    void mindsOnlyTheBranchThatIsTaken() {
        assertThat(keys.chosen(key, null, null)).isEqualTo("a:" + key);
        assertThat(keys.chosen(null, key, null)).isEqualTo(key);
        assertThat(keys.either(null, key)).isEqualTo("b:" + key);
        assertThat(keys.joined(key)).isEqualTo("order:" + key + ":1");
    }

    @Test
    void refusesAKeyWhoseTextCouldDifferOnARetry() {
        assertThat(keys.opaque(UUID.fromString(key))).isEqualTo(key);
        for (Object unstable : List.of(new byte[1], List.of(new Object()), Set.of(1, 2), new Request(null, null, 0))) {
            assertThatThrownBy(() -> keys.opaque(unstable)).hasMessageContaining("may differ");
            assertThatThrownBy(() -> keys.formattedObject(unstable)).hasMessageContaining("may differ");
        }
        assertThatThrownBy(() -> keys.opaque(Collections.singletonList(null))).isInstanceOf(UnusableKeyException.class);
    }

    @Test
    void runsAndDoesNotStoreACallWhoseOptionalKeyIsMissing() {
        assertThat(List.of(
                        keys.optional(null, key),
                        keys.optional(" ", key),
                        keys.optional(key, key),
                        keys.optional(key, key)))
                .containsExactly("false 1", "false 2", "true 3", "true 3");
    }

    @Test
    void bindsTheKeyToTheDataAndNotToTheCircumstances() {
        keys.circumstances(new Request(key, null, 5), () -> "ann", new ExtendedModelMap(), new Object());

        Model filled = new ExtendedModelMap().addAttribute("a", 1);
        assertThat(keys.circumstances(new Request(key, null, 5), new Account("ann"), filled, 2))
                .isOne();
        assertThatThrownBy(() -> keys.circumstances(new Request(key, null, 6), () -> "ann", null, null))
                .isInstanceOf(KeyReusedException.class);
    }

    @Test
    void takesTheApplicationsOwnPrincipalClassForData() {
        keys.register(key, new Account("ann"));

        assertThatThrownBy(() -> keys.register(key, new Account("bob"))).isInstanceOf(KeyReusedException.class);
    }

    @Test
    void takesTheFingerprintAndTheCallerFromExpressions() {
        keys.narrowed(new Request(key, null, 5), "north", Instant.MIN);

        assertThat(keys.narrowed(new Request(key, null, 5), "north", Instant.MAX))
                .isOne();
        assertThat(keys.narrowed(new Request(key, null, 5), "south", Instant.MAX))
                .isEqualTo(2);
        assertThatThrownBy(() -> keys.narrowed(new Request(key, null, 6), "north", Instant.MIN))
                .isInstanceOf(KeyReusedException.class);
        assertThatThrownBy(() -> keys.narrowed(new Request(key, null, 5), null, Instant.MIN))
                .hasMessageContaining("its caller #tenant");
    }

    record OldRequest(long amount, String id) {}

    static class OldRelease {
        @Idempotent(name = "circumstances", key = "#order.id", fingerprint = "{#order}")
        int place(OldRequest order) {
            return Runs.count(order.id());
        }
    }

    @Test
    void replaysAfterTheClassTheMethodAndTheArgumentHaveBeenRenamed() {
        Store store = CONTEXT.getBean(Store.class);
        Contexts.runner()
                .withBean("store", Store.class, () -> store, bean -> bean.setDestroyMethodName(""))
                .withUserConfiguration(OldRelease.class)
                .run(old -> old.getBean(OldRelease.class).place(new OldRequest(5, key)));

        assertThat(keys.circumstances(new Request(key, null, 5), null, null, null))
                .isOne();
    }
}
