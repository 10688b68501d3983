package dev.semel.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.CallContext;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.testing.http.Sender;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** What the HTTP contract's cases leave out: paths, and cancellations that miss the application's authentication. */
class CancelTest extends InEachContainer {
    private static final String REFUSED = "400 request-invalid";

    @Test
    void aPathWhoseRequestWouldStillRunIsRefusedInEverySpelling() {
        deploy(filter().exclude("/open/**").exclude("/café").form("/checkout"), (request, response) -> {});

        assertThat(cancel("", "").send().text()).contains("?path=");
        assertThat(List.of(
                        "/open/a",
                        "/%256Fpen",
                        "/caf%25C3%25A9",
                        "/caf%C3%A9",
                        "/a/../open",
                        "//open",
                        "/open;a",
                        "/checkout/"))
                .map(path -> cancel("", "?path=" + path).send().summary())
                .containsOnly(REFUSED);
        assertThat(cancel("/shop", "?path=/shop/open").send().summary()).isEqualTo(REFUSED);
        assertThat(state()).contains("key-not-found");

        assertThat(cancel("/shop", "?path=/pay").send().text()).contains("\"cancelled\"");
        assertThat(post("/shop/pay").send().summary()).isEqualTo("410 key-cancelled");
    }

    @Test
    void withoutAPathTheLongestRetentionCounts() {
        deploy(filter().path("/long", Protection.leased().retention(Duration.ofDays(9))), (request, response) -> {});
        cancel("", "").send();

        assertThat(semel.records()
                        .list(State.CANCELLED, null, 9)
                        .items()
                        .get(0)
                        .expiresAt()
                        .orElseThrow())
                .isAfter(Instant.now().plus(Duration.ofDays(8)));
    }

    @Test
    void aCredentialThatGotNoPrincipalCancelsNothingWhereOthersGetOne() {
        deploy((request, response) -> {});
        post("/pay").with("Authorization", "Bearer ann").with("X-User", "ann").send();

        assertThat(cancel("", "").with("Authorization", "Bearer ann").send().summary())
                .isEqualTo(REFUSED);
        assertThat(cancel("", "").with("Cookie", "session=ended").send().summary())
                .isEqualTo(REFUSED);
        assertThat(cancel("", "").with("X-User", "ann").send().text()).contains("completed");
    }

    @Test
    void norWhereAFunctionOrAContextNamesCallers() {
        deploy(filter().caller(request -> Optional.empty()), (request, response) -> {});
        assertThat(cancel("", "").with("X-Token", "ann").send().summary()).isEqualTo(REFUSED);

        for (CallContext context :
                List.of(CallContext.ofCaller(() -> null), CallContext.ofTenant(() -> null, tenant -> {}))) {
            try (Semel other = Semel.builder(store)
                    .namespace("other" + context.hasTenants())
                    .callContext(context)
                    .build()) {
                deploy(IdempotencyFilter.builder(other), (request, response) -> {});
                assertThat(cancel("", "").with("X-Token", "ann").send().summary())
                        .isEqualTo(REFUSED);
            }
        }
    }

    @Test
    void norDoesOneWithoutACredentialWhereACallerMayComeFromTheQuery() {
        deploy(filter().caller(request -> Optional.ofNullable(request.getParameter("account"))), (in, out) -> {});
        assertThat(post("/pay?account=ann").send().status()).isEqualTo(200);
        assertThat(cancel("", "?path=/pay").send().summary()).isEqualTo(REFUSED);
    }

    @Test
    void norWhereAContextHasNamedACallerWithoutACredential() {
        AtomicReference<String> account = new AtomicReference<>("ann");
        try (Semel other = Semel.builder(store)
                .namespace("other")
                .callContext(CallContext.ofCaller(account::get))
                .build()) {
            deploy(IdempotencyFilter.builder(other), (request, response) -> {});
            assertThat(post("/pay").send().status()).isEqualTo(200);
            account.set(null);
            assertThat(cancel("", "?path=/pay").send().summary()).isEqualTo(REFUSED);
        }
    }

    private Sender cancel(String context, String query) {
        return request("POST", context + "/_semel/keys/k/cancel" + query);
    }
}
