package dev.semel.servlet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.http.client.Result;
import dev.semel.http.client.RetryingClient;
import dev.semel.http.client.StatusQuery;
import dev.semel.testing.http.Sender;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Test;

class CallersAndPathsTest extends InEachContainer {

    private void count(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.getWriter().print("run " + runs.get());
    }

    @Test
    void someoneAnonymousNeverGetsAnothersResponse() {
        deploy(this::count);
        Sender first = post("/pay").with("Cookie", "session=a");
        assertThat(summaries(first, first, post("/pay").with("Cookie", "session=b"), post("/pay")))
                .containsExactly("200", "200 replayed", "422 credential-changed", "422 credential-changed");
        assertThat(request("GET", "/_semel/keys/k")
                        .with("Cookie", "session=b")
                        .send()
                        .status())
                .isEqualTo(404);
        assertThat(first.with("X-User", "anonymous").send().text()).isEqualTo("run 2");
    }

    @Test
    void principalsOfTwoTenantsWithOneNameNeverShareAResponse() {
        deploy(this::count);
        Sender admin = post("/pay").with("X-User", "admin");
        Sender acme = admin.with("X-Tenant", "acme");
        assertThat(summaries(acme, admin.with("X-Tenant", "globex"), admin, acme))
                .containsExactly("200", "422 credential-changed", "422 credential-changed", "200 replayed");
    }

    @Test
    void clientsThatAreKnownByTheirCertificatesNeverShareAResponse() throws Exception {
        TrustManagerFactory trusted = TrustManagerFactory.getInstance("PKIX");
        trusted.init((KeyStore) null);
        List<X509Certificate> certificates =
                List.of(((X509TrustManager) trusted.getTrustManagers()[0]).getAcceptedIssuers());
        Iterator<Integer> clients = List.of(0, 1, 0).iterator();
        IdempotencyFilter filter = filter().build();
        Filter afterHandshake = (request, response, chain) -> {
            request.setAttribute(
                    "jakarta.servlet.request.X509Certificate",
                    new X509Certificate[] {certificates.get(clients.next())});
            filter.doFilter(request, response, chain);
        };
        url = container.deploy(afterHandshake, this::count);

        assertThat(summaries(post("/pay"), post("/pay"), post("/pay")))
                .containsExactly("200", "422 credential-changed", "200 replayed");
    }

    @Test
    void theRetryingClientsStatusQueryFindsItsRequestWhateverHeadersThatHas() {
        deploy((request, response) -> release.await());
        List<Map.Entry<String, String>> headers = List.of(
                Map.entry("X-Token", "a"),
                Map.entry("Acceptor-Id", "7"),
                Map.entry("Cookie", "session=a"),
                Map.entry("If-Match", "*"),
                Map.entry("Accept", "text/plain"),
                Map.entry("Content-Type", "text/plain"));
        Sender first = post("/pay");
        HttpRequest.Builder retry = HttpRequest.newBuilder(url.resolve("/pay")).POST(BodyPublishers.noBody());
        for (Map.Entry<String, String> header : headers) {
            first = first.with(header.getKey(), header.getValue());
            retry.header(header.getKey(), header.getValue());
        }
        first.sendAsync();
        until(() -> runs.get() == 1);
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        List<StatusQuery.Answer> answers = new ArrayList<>();
        StatusQuery releasing = question -> {
            answers.add(StatusQuery.semel(http).ask(question));
            release.countDown();
            return answers.get(answers.size() - 1);
        };

        Result result =
                RetryingClient.builder(http).statusQuery(releasing).build().resume(retry.build(), "k");

        assertThat(answers).first().isSameAs(StatusQuery.Answer.askAgain());
        assertThat(result).isInstanceOf(Result.Success.class);
        assertThat(runs).hasValue(1);
    }

    @Test
    void aPrincipalsTokenAndCookiesMayChange() {
        deploy(this::count);
        Sender ann = post("/pay").with("X-User", "ann");
        assertThat(summaries(
                        ann.with("Authorization", "Bearer old").with("Cookie", "sid=1"),
                        ann.with("Authorization", "Bearer new").with("Cookie", "sid=2")))
                .containsExactly("200", "200 replayed");
    }

    @Test
    void theApplicationCanSayWhoIsCalling() {
        deploy(filter().caller(request -> Optional.ofNullable(request.getHeader("X-Tenant"))), this::count);
        Sender user = post("/pay").with("X-User", "admin");
        assertThat(summaries(user.with("X-Tenant", "a"), user.with("X-Tenant", "b"), user.with("X-Tenant", "a")))
                .containsExactly("200", "200", "200 replayed");
    }

    @Test
    void theFirstPatternThatFitsThePathWithinTheApplicationWins() {
        deploy(
                filter().exclude("/api/hooks/**")
                        .path("/api/*/pay", Protection.leased().maxRequestBytes(1))
                        .path("/api/**", Protection.leased().requireKey(true)),
                this::count);
        assertThat(List.of("/api", "/shop/api/a/b", "/%61pi/x;v=1", "/api/7/pay", "/api/hooks/a", "/apiary"))
                .map(path -> request("POST", path).send().status())
                .containsExactly(400, 400, 400, 200, 200, 200);
        assertThat(summaries(post("/api/7/pay/").body("xx"), post("/api/hooks"), post("/api/hooks")))
                .containsExactly("413 request-too-large", "200", "200");
    }

    @Test
    void aPatternThatCouldNeverFitIsRefused() {
        for (String pattern : List.of("api/**", "/orders/{id}", "/**/pay", "")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> filter().exclude(pattern))
                    .withMessageContaining("/orders/*/pay");
        }
    }

    @Test
    void aPatternThatAnEarlierOneCoversIsRefused() {
        for (String earlier : List.of("/**", "/orders/**", "/*/*/pay", "/orders/*/pay/")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> filter().exclude(earlier).form("/orders/*/pay"))
                    .withMessageContaining("would never apply");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> filter().exclude("/*/**").form("/orders/**"));
        filter().exclude("/orders/7/pay")
                .exclude("/orders/*")
                .exclude("/orders")
                .form("/orders/*/pay")
                .form("/orders/**");
    }

    @Test
    void theStatusRouteIsUnderTheContextPathAndCanBeTurnedOff() {
        deploy(this::count);
        post("/shop/pay").send();
        assertThat(request("GET", "/shop/_semel/keys/k").send().text()).contains("completed");
        deploy(filter().statusRoute(false), this::count);
        assertThat(state()).isEqualTo("run 1");
    }

    @Test
    void aTransactionalPathNeedsASqlStore() {
        assertThatThrownBy(filter().path("/orders", Protection.transactional())::build)
                .hasMessageContaining("needs a SQL store");
    }
}
