package dev.semel.spring.internal.method;

import static dev.semel.spring.Browser.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Doubt;
import dev.semel.Resolver;
import dev.semel.Semel;
import dev.semel.http.StoredResponse;
import dev.semel.servlet.Protection;
import dev.semel.spring.FilterCustomizer;
import dev.semel.spring.JsonCodecs;
import dev.semel.spring.Runs;
import dev.semel.spring.WebApp;
import dev.semel.spring.internal.fingerprint.Scheme1Payloads;
import dev.semel.spring.internal.tenant.TenantShop;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;

/** Users and tenants in web requests, by filter and by annotation. */
class WebCallersTest {
    private static final List<String> PATHS = List.of(
            "semel.http.paths[0].pattern=/*/annotated/**",
            "semel.http.paths[0].guarantee=none",
            "semel.http.paths[1].pattern=/*/declared/**",
            "semel.http.paths[1].guarantee=none",
            "semel.http.paths[2].pattern=/*/transactional/**",
            "semel.http.paths[2].guarantee=transactional");

    @AutoClose
    private static final WebApp PLAIN = WebApp.start(PATHS, TenantShop.Orders.class);

    @AutoClose
    private static final WebApp HIBERNATE =
            WebApp.start(PATHS, TenantShop.Orders.class, TenantShop.HibernateTenant.class);

    @AutoClose
    private static final WebApp WITH_CONTEXT = WebApp.start(
            Stream.concat(
                            PATHS.stream(),
                            Stream.of(
                                    "semel.http.paths[3].pattern=/*/asked/**",
                                    "semel.http.paths[3].resolver=findResponse"))
                    .toList(),
            TenantShop.Orders.class,
            TenantShop.WithContext.class);

    private final String key = Runs.newKey();

    @Test
    void refusesAnotherUserWhomOnlyAnInterceptorKnows() {
        assertThat(order(PLAIN, "late/annotated", Map.of("X-Token", "ann", "traceparent", "1")))
                .isEqualTo("null 1");

        assertThat(order(PLAIN, "late/annotated", Map.of("X-Token", "bob"))).isEqualTo("422 credential-changed");
        assertThat(order(PLAIN, "late/annotated", Map.of())).isEqualTo("422 credential-changed");
        assertThat(order(PLAIN, "late/annotated", Map.of("X-Token", "ann", "traceparent", "2")))
                .isEqualTo("null 1");
    }

    @Test
    void comparesNoHeadersForAMethodThatNamesItsCaller() {
        order(PLAIN, "early/declared", Map.of("X-Token", "ann"));

        assertThat(order(PLAIN, "early/declared", Map.of("X-Token", "bob"))).isEqualTo("null 1");
    }

    @Test
    void replaysInAWebRequestWhatTheFirstReleaseStored() {
        PLAIN.context()
                .getBean(Semel.class)
                .operation("order", PLAIN.context().getBean(JsonCodecs.class).of(String.class))
                .build()
                .run(Call.of(key).caller("admin").payload(Scheme1Payloads.of(key)), attempt -> "stored");

        assertThat(order(PLAIN, "early/annotated", Map.of("Authorization", "admin", "X-Tenant", "acme")))
                .isEqualTo("stored");
    }

    @ParameterizedTest
    @ValueSource(strings = {"early/filtered", "late/filtered", "early/annotated"})
    void refusesTheAdminOfAnotherTenantWithNoSetting(String path) {
        assertThat(Stream.of("acme", "globex", "acme")
                        .map(tenant -> order(PLAIN, path, Map.of("Authorization", "admin", "X-Tenant", tenant))))
                .containsExactly("acme 1", "422 credential-changed", "acme 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"early/filtered", "early/annotated"})
    void refusesTheAdminOfAnotherIssuerWithNoSetting(String path) {
        assertThat(Stream.of("JWT 1 admin@acme", "JWT 2 admin@globex", "JWT 3 admin@acme")
                        .map(token -> order(PLAIN, path, Map.of("Authorization", token))))
                .containsExactly("acme 1", "422 credential-changed", "acme 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"early/filtered", "early/transactional", "early/asked", "late/annotated", "late/declared"})
    void givesEachTenantOfACallContextItsOwnKeys(String path) {
        assertThat(orders(WITH_CONTEXT, path)).containsExactly("acme 1", "globex 2", "acme 1");
    }

    @Test
    void keepsTenantsApartWhoseContextIsStillEmptyAtTheFilter() {
        assertThat(orders(WITH_CONTEXT, "late/filtered")).containsExactly("acme 1", "422 credential-changed", "acme 1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"early/filtered", "late/filtered", "early/transactional", "late/annotated", "late/declared"})
    void refusesAnotherTenantThatOnlyHibernateKnows(String path) {
        assertThat(orders(HIBERNATE, path)).containsExactly("acme 1", "422 credential-changed", "acme 1");
    }

    @Test
    void hidesTheStatusOfATenantThatOnlyHibernateKnows() {
        orders(HIBERNATE, "early/filtered");

        assertThat(Stream.of("admin@acme", "admin@globex")
                        .map(token ->
                                HIBERNATE.client(Map.of("Authorization", token)).get("/_semel/keys/" + key)))
                .extracting(HttpResponse::statusCode)
                .containsExactly(200, 404);
    }

    @ParameterizedTest
    @CsvSource({"true, late/transactional", "true, late/asked", "false, late/transactional"})
    void refusesARequestWhoseTenantComesTooLateForItsPath(boolean withContext, String path) {
        assertThat(orders(withContext ? WITH_CONTEXT : HIBERNATE, path)).containsOnly("500");
        assertThat(Runs.of(key)).isZero();
    }

    static class AskingPath {
        @Bean
        FilterCustomizer asking(Resolver<StoredResponse> resolver) {
            return filter -> filter.path("/pay", Protection.leased().whenInDoubt(Doubt.ask(resolver)));
        }
    }

    @Test
    void refusesAPathsResolverWhereOnlyHibernateKnowsTheTenant() {
        assertThatThrownBy(() -> WebApp.start(
                                List.of(), TenantShop.Orders.class, TenantShop.HibernateTenant.class, AskingPath.class)
                        .close())
                .hasMessageContaining("CallContext.ofTenant");
    }

    /** The tenant is in the token alone, which the principal replaces. */
    private List<String> orders(WebApp app, String path) {
        return Stream.of("admin@acme", "admin@globex", "admin@acme")
                .map(token -> order(app, path, Map.of("Authorization", token)))
                .toList();
    }

    private String order(WebApp app, String path, Map<String, String> headers) {
        HttpResponse<String> response = app.client(headers).post("/" + path + "/" + key, key, "{}");
        return response.statusCode() == 200 ? response.body() : summary(response);
    }
}
