package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Named.named;

import dev.semel.Semel;
import dev.semel.State;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A gateway is restarted with other settings, on a store that has a record of {@code POST /pay/1}. */
class KeyChangeTest extends GatewayFixture {
    private static final Named<Consumer<Gateway.Builder>> PLAIN = settings("plain", builder -> {});
    private static final Named<Consumer<Gateway.Builder>> BY_USER =
            settings("by user", builder -> builder.rules(rules -> rules.callerHeader("X-User")));
    private static final Named<Consumer<Gateway.Builder>> BY_POINTER =
            route("/pay/*", route -> route.keyPointer("/id"));
    private static final Named<Consumer<Gateway.Builder>> NAMED = route("/pay/*", route -> route.keySpace("pay"));

    private URI upstream;

    private static Named<Consumer<Gateway.Builder>> settings(String name, Consumer<Gateway.Builder> settings) {
        return named(name, settings);
    }

    private static Named<Consumer<Gateway.Builder>> route(String path, Consumer<RouteBuilder> settings) {
        return named("route " + path, builder -> builder.route(path, settings));
    }

    @BeforeEach
    void startService() throws IOException {
        upstream = serve(counting);
    }

    private Sender payment(String path) {
        return request("POST", path)
                .key("k")
                .with("X-Key", "other")
                .with("X-User", "ada")
                .with("X-Account", "north")
                .json("{\"id\":\"e1\",\"ref\":\"e2\"}");
    }

    private void payAndStop(Consumer<Gateway.Builder> settings) {
        start(upstream, settings);
        assertThat(payment("/pay/1").send().summary()).isEqualTo("201");
        gateway.close();
    }

    private void startOn(Semel.Builder other, Consumer<Gateway.Builder> settings) {
        Gateway.Builder builder =
                Gateway.builder(closing(other.build()), upstream).listen("127.0.0.1", 0);
        settings.accept(builder);
        gateway = closing(builder.start());
    }

    static Stream<Arguments> changesThatRecordsShow() {
        return Stream.of(
                Arguments.of(PLAIN, BY_USER),
                Arguments.of(BY_USER, PLAIN),
                Arguments.of(PLAIN, NAMED),
                Arguments.of(NAMED, PLAIN),
                Arguments.of(PLAIN, BY_POINTER),
                Arguments.of(NAMED, route("/pay/*", route -> route.keySpace("payments"))),
                Arguments.of(
                        NAMED, route("/pay/*", route -> route.keySpace("pay").methods("PUT"))),
                Arguments.of(BY_POINTER, route("/pay/**", route -> route.keyPointer("/id"))),
                Arguments.of(
                        BY_POINTER, route("/pay/*", route -> route.webhook().keyPointer("/id"))),
                Arguments.of(PLAIN, route("/*/1", route -> route.rules(rules -> rules.callerHeader("X-User")))));
    }

    static Stream<Arguments> otherChanges() {
        return Stream.of(
                Arguments.of(BY_USER, settings("by account", it -> it.rules(rules -> rules.callerHeader("X-Account")))),
                Arguments.of(PLAIN, settings("key header", it -> it.rules(rules -> rules.keyHeader("X-Key")))),
                Arguments.of(BY_POINTER, route("/pay/*", route -> route.keyPointer("/ref"))),
                Arguments.of(BY_USER, settings("spaced", BY_USER.getPayload().andThen(NAMED.getPayload()))),
                Arguments.of(
                        NAMED,
                        settings(
                                "an exception first",
                                route("/pay/1", route -> {}).getPayload().andThen(NAMED.getPayload()))));
    }

    static Stream<Arguments> harmlessEdits() {
        Consumer<Gateway.Builder> webhook =
                builder -> builder.route("/hooks/*", route -> route.webhook().keyPointer("/id"));
        return Stream.of(
                Arguments.of(BY_USER, BY_USER),
                Arguments.of(PLAIN, settings("a new webhook", webhook)),
                Arguments.of(settings("a webhook", webhook), PLAIN),
                Arguments.of(BY_USER, settings("and a webhook", webhook.andThen(BY_USER.getPayload()))),
                Arguments.of(PLAIN, route("/pay/**", route -> route.retention(Duration.ofDays(2)))),
                Arguments.of(
                        PLAIN, route("/pay/*", route -> route.methods("PUT").keySpace("puts"))),
                Arguments.of(NAMED, route("/PAY/**", route -> route.keySpace("pay"))),
                Arguments.of(BY_USER, settings("in capitals", it -> it.rules(rules -> rules.callerHeader("X-USER")))));
    }

    @ParameterizedTest
    @MethodSource({"changesThatRecordsShow", "otherChanges"})
    void aStartThatWouldMoveALiveKeyIsRefusedAndChangesNothing(
            Consumer<Gateway.Builder> before, Consumer<Gateway.Builder> after) {
        payAndStop(before);

        for (int tries = 0; tries < 2; tries++) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> start(upstream, after))
                    .withMessageContainingAll("POST /pay/1", "allow-key-change");
        }

        start(upstream, before);
        assertThat(payment("/pay/1").send().summary()).isEqualTo("201 replayed");
    }

    @ParameterizedTest
    @MethodSource("harmlessEdits")
    void anEditThatMovesNoLiveKeyIsAccepted(Consumer<Gateway.Builder> before, Consumer<Gateway.Builder> after) {
        payAndStop(before);

        start(upstream, after);

        assertThat(payment("/pay/1").send().summary()).isEqualTo("201 replayed");
    }

    @ParameterizedTest
    @MethodSource("changesThatRecordsShow")
    void aStoreThatRemembersNoSettingsIsJudgedByItsRecords(
            Consumer<Gateway.Builder> before, Consumer<Gateway.Builder> after) {
        startOn(Semel.builder(forgettingSettings()), before);
        payment("/pay/1").send();
        gateway.close();

        assertThatIllegalStateException().isThrownBy(() -> start(upstream, after));

        start(upstream, before);
        assertThat(payment("/pay/1").send().summary()).isEqualTo("201 replayed");
    }

    @Test
    void aChangeThatWasAllowedOnceIsRemembered() {
        payAndStop(PLAIN.getPayload());

        startOn(Semel.builder(store).allowKeyChange(true), BY_USER.getPayload());
        gateway.close();

        start(upstream, BY_USER.getPayload());
        assertThat(payment("/pay/1").send().text()).isEqualTo("run 2");
    }

    @Test
    void expiredRecordsAndThoseOfAnotherNamespaceHoldNothingUp() {
        startOn(Semel.builder(store).namespace("other"), PLAIN.getPayload());
        payment("/pay/1").send();
        payAndStop(builder -> builder.retention(Duration.ofMillis(1)));
        until(() -> records(State.COMPLETED).size() == 1);

        start(upstream, BY_USER.getPayload());

        assertThat(payment("/pay/1").send().text()).isEqualTo("run 3");
    }

    @Test
    void aRecordInDoubtCountsToo() throws IOException {
        start(serve(request -> Reply.of(504, "")));
        payment("/pay/1").send();

        assertThatIllegalStateException().isThrownBy(() -> start(upstream, BY_USER.getPayload()));
    }

    @Test
    void aPathThatIsCutShortInItsRecordIsJudgedByWhereItCouldLead() {
        start(upstream);
        payment("/pay/" + "x".repeat(300) + "/capture").send();

        start(upstream, builder -> builder.route("/hooks/**", route -> route.keySpace("hooks")));
        assertThatIllegalStateException()
                .isThrownBy(() ->
                        start(upstream, builder -> builder.route("/pay/*/capture", route -> route.keySpace("own"))));
    }

    /** The fixture's store, as an earlier release leaves it: with records, and with no counter. */
    private Store forgettingSettings() {
        MemoryStore elsewhere = closing(MemoryStore.create());
        return (Store) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Store.class},
                (proxy, method, arguments) ->
                        method.invoke(method.getName().equals("counters") ? elsewhere : store, arguments));
    }
}
