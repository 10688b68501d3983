package dev.semel.servlet;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.CallContext;
import dev.semel.Semel;
import dev.semel.servlet.internal.form.PageId;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.Socket;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a page and its handler see of the redirect that gives each visit an address of its own. */
class PageAddressesTest extends InEachContainer {
    private final AtomicInteger renderings = new AtomicInteger();

    @Test
    void theRenderedPageIsSentOnceFromItsAddressWithItsStatusAndHeaders() {
        open((request, response) -> {
            String token = token(request);
            response.setStatus(202);
            response.setContentType("text/html;charset=UTF-8");
            response.setHeader("Cache-Control", "private, max-age=5");
            response.setHeader("X-Own", "rendering " + renderings.incrementAndGet());
            response.getWriter().print("Zoë " + token);
        });
        Reply redirect = navigate("/cart?a=1").send();
        assertThat(redirect.headers("Cache-Control")).singleElement().asString().contains("no-store");
        String address = addressAfter("/cart", redirect);
        assertThat(address).matches("/cart\\?a=1&_semel_page=[-\\w]{24}");

        Reply page = navigate(address).send();
        Reply again = navigate(address).send();
        assertThat(List.of(page, again)).allSatisfy(reply -> {
            assertThat(reply.status()).isEqualTo(202);
            assertThat(reply.text()).startsWith("Zoë ").isEqualTo(page.text());
            assertThat(reply.headers("Cache-Control")).containsExactly("private, max-age=5");
            assertThat(reply.headers("Content-Type").get(0)).isEqualToIgnoringCase("text/html;charset=UTF-8");
            assertThat(reply.headers("Location")).isEmpty();
        });
        assertThat(page.headers("X-Own")).containsExactly("rendering 1");
        assertThat(again.headers("X-Own")).containsExactly("rendering 2");
    }

    @Test
    void anotherUserIsNeverSentTheRenderedPage() {
        open((request, response) ->
                response.getWriter().print(request.getUserPrincipal().getName() + token(request)));
        String address = visit("/cart");
        Sender bob = request("GET", address).with("Sec-Fetch-Mode", "navigate").with("X-User", "bob");
        assertThat(bob.send().text()).startsWith("bob");
        assertThat(navigate(address).send().text()).startsWith("ann");
    }

    @Test
    void anotherNodeGivesTheSameFormEvenAfterTheSecretIsRotated() {
        String secret = "a secret of thirty-two characters";
        open(filter().forms(FormSettings.defaults().secrets(List.of(secret))), PageAddressesTest::form);
        String address = visit("/cart");
        assertThat(submit(navigate(address).send()).send().summary()).isEqualTo("303");

        open(
                filter().forms(FormSettings.defaults().secrets(List.of("new " + secret, secret))),
                PageAddressesTest::form);
        assertThat(submit(navigate(address).send()).send().summary()).isEqualTo("303 replayed");
    }

    @Test
    void aForwardedAnAsynchronousAndAnErrorPageEachGetAnAddress() {
        open((request, response) -> {
            if (request.getDispatcherType() != DispatcherType.REQUEST) {
                form(request, response);
                return;
            }
            switch (request.getRequestURI()) {
                case "/forward" -> request.getRequestDispatcher("/view").forward(request, response);
                case "/async" -> request.startAsync().dispatch();
                default -> response.sendError(404);
            }
        });
        for (String path : List.of("/forward", "/async", "/missing")) {
            String address = visit(path);
            Reply page = navigate(address).send();
            assertThat(page.status()).as(path).isEqualTo(path.equals("/missing") ? 404 : 200);
            assertThat(summaries(submit(page), submit(navigate(address).send())))
                    .as(path)
                    .containsExactly("303", "303 replayed");
        }
    }

    @Test
    void aHandlersOwnRedirectOrErrorAfterATokenStands() {
        open((request, response) -> {
            if (request.getDispatcherType() == DispatcherType.REQUEST) {
                token(request);
                switch (request.getRequestURI()) {
                    case "/sent" -> response.sendRedirect("/elsewhere");
                    case "/set" -> {
                        response.setStatus(307);
                        response.setHeader("Location", "/elsewhere");
                    }
                    case "/error" -> response.sendError(403);
                    default -> throw new IllegalStateException("in the template");
                }
            }
        });
        assertThat(Stream.of("/sent", "/set", "/error", "/thrown"))
                .map(path -> navigate(path).send().status())
                .containsExactly(302, 307, 403, 500);
        assertThat(navigate("/set").send().headers("Location")).containsExactly("/elsewhere");
    }

    @Test
    void aLongPageIsFinishedAlthoughTheBrowserHangsUpOnTheRedirect() throws Exception {
        open((request, response) -> {
            renderings.incrementAndGet();
            response.getOutputStream().write(token(request).getBytes(UTF_8));
            response.flushBuffer();
            release.await();
            for (int piece = 0; piece < 100; piece++) {
                response.getOutputStream().write(new byte[10_000]);
            }
        });
        String location;
        try (Socket browser = new Socket(url.getHost(), url.getPort())) {
            String head = "GET /cart HTTP/1.1\r\nHost: x\r\nX-User: ann\r\nUpgrade-Insecure-Requests: 1\r\n\r\n";
            browser.getOutputStream().write(head.getBytes(US_ASCII));
            location = new BufferedReader(new InputStreamReader(browser.getInputStream(), US_ASCII))
                    .lines()
                    .filter(line -> line.startsWith("Location: "))
                    .findFirst()
                    .orElseThrow()
                    .substring("Location: ".length());
            browser.setSoLinger(true, 0);
        }
        CompletableFuture<Reply> page = navigate("/cart" + location).sendAsync();
        release.countDown();
        assertThat(page.join().body()).hasSize(64 + 1_000_000);
        assertThat(renderings).hasValue(1);
    }

    @Test
    void pagesBeyondTheBudgetAreRenderedAgain() {
        open(filter().bufferBudget(1 << 20), (request, response) -> {
            renderings.incrementAndGet();
            response.getWriter().print(token(request) + "x".repeat(100_000));
        });
        List<String> addresses = List.of(visit("/cart"), visit("/cart"), visit("/cart"));
        assertThat(addresses).allMatch(address -> navigate(address).send().body().length == 100_064);
        assertThat(renderings).as("a quarter of the budget holds two").hasValue(4);

        navigate(visit("/cart")).send();
        assertThat(renderings).hasValue(5);
    }

    @Test
    void theHandlerSeesNothingOfTheAddress() {
        open((request, response) -> response.getWriter()
                .print(request.getQueryString() + " "
                        + request.getParameterMap().keySet() + " " + request.getHeader("Referer")));
        String id = PageId.create(0, "ann").addTo(null);
        assertThat(navigate("/cart?a=1&" + id)
                        .with("Referer", "/list?" + id)
                        .send()
                        .text())
                .isEqualTo("a=1 [a] /list");
    }

    @Test
    void onlyABrowsersNavigationToAPageWithAFormIsRedirected() {
        open((request, response) ->
                response.getWriter().print(request.getRequestURI().equals("/cart") ? token(request) : "no form"));
        Sender script = request("GET", "/cart").with("Accept", "text/html");
        assertThat(summaries(script, script.with("Sec-Fetch-Mode", "cors"), navigate("/about"), navigate("/cart")))
                .containsExactly("200", "200", "200", "303");
    }

    @Test
    void aVisitorWhoBlocksCookiesIsRedirectedOnlyOnce() {
        open(PageAddressesTest::form);
        Reply redirect =
                request("GET", "/cart").with("Sec-Fetch-Mode", "navigate").send();
        Sender reloaded = request("GET", addressAfter("/cart", redirect))
                .with("Sec-Fetch-Mode", "navigate")
                .with("Cache-Control", "max-age=0");
        assertThat(reloaded.send().status()).isEqualTo(200);
    }

    @Test
    void anExpiredOrDamagedAddressLeadsToANewOne() {
        open(PageAddressesTest::form);
        String address = visit("/cart");
        Clock tomorrow = Clock.offset(Clock.systemUTC(), Duration.ofHours(13));
        open(filter().forms(FormSettings.defaults().clock(tomorrow)), PageAddressesTest::form);
        for (String old : List.of(address, "/cart?_semel_page=cut-short", "/cart?_semel_page=" + "_".repeat(24))) {
            Reply page = navigate(addressAfter("/cart", navigate(old).send())).send();
            assertThat(submit(page).send().summary()).as(old).isEqualTo("303");
        }
    }

    @Test
    void reloadingAFormWhoseSubmissionHangsGivesTheSameForm() {
        deploy(filter().form("/checkout"), (request, response) -> {
            if (request.getMethod().equals("POST")) {
                release.await();
            }
            form(request, response);
        });
        String address = visit("/cart");
        Reply page = navigate(address).send();
        CompletableFuture<Reply> submission = submit(page).sendAsync();
        until(() -> runs.get() == 1);

        Sender reload = navigate(address)
                .with("Cache-Control", "max-age=0")
                .with("If-None-Match", page.headers("ETag").get(0));
        assertThat(reload.send().text()).isEqualTo(page.text());
        release.countDown();
        submission.join();
        assertThat(addressAfter("/cart", reload.send())).isNotEqualTo(address);
    }

    @Test
    void aReloadKnowsWhatBecameOfTheFormAlthoughATenantIsSetBehindTheFilter() {
        ThreadLocal<String> tenant = new ThreadLocal<>();
        CallContext context = CallContext.ofTenant(tenant::get, tenant::set);
        try (Semel tenants = Semel.builder(store).callContext(context).build()) {
            deploy(IdempotencyFilter.builder(tenants).form("/checkout"), (request, response) -> {
                if (request.getMethod().equals("POST")) {
                    release.await();
                }
                context.callAs("acme", () -> {
                    form(request, response);
                    return null;
                });
            });
            String address = visit("/cart");
            Reply page = navigate(address).send();
            CompletableFuture<Reply> submission = submit(page).sendAsync();
            until(() -> runs.get() == 1);

            Sender reload = navigate(address).with("Cache-Control", "max-age=0");
            Reply whileRunning =
                    reload.with("If-None-Match", page.headers("ETag").get(0)).send();
            release.countDown();
            submission.join();
            assertThat(whileRunning.text()).isEqualTo(page.text());
            assertThat(addressAfter("/cart", reload.send())).isNotEqualTo(address);
        }
    }

    @Test
    void aStoredSecretNeitherStopsAFirstCallContextNorChangesWithIt() {
        open(PageAddressesTest::form);
        String token = navigate(visit("/cart")).send().text();
        AtomicReference<String> tenant = new AtomicReference<>("the default at start-up");
        try (Semel tenants = Semel.builder(store)
                .callContext(CallContext.ofTenant(tenant::get, tenant::set))
                .build()) {
            open(IdempotencyFilter.builder(tenants), PageAddressesTest::form);
            tenant.set(null);
            assertThat(submit(token).send().summary()).isEqualTo("303");
        }
    }

    @Test
    void aPageThatAScriptFetchesInPlaceOfANavigationKeepsItsFormForBack() {
        open(PageAddressesTest::form);
        Map.of("X-Turbo-Request-Id", "X-Turbo-Request-Id", "HX-Boosted", "HX-History-Restore-Request")
                .forEach((link, back) -> {
                    String address = addressAfter(
                            "/cart", fetch("/cart").with(link, "true").send());
                    Reply page = fetch(address).with(link, "true").send();
                    Sender again = fetch(address)
                            .with(back, "true")
                            .with("If-None-Match", page.headers("ETag").get(0));
                    assertThat(submit(page).send().summary()).isEqualTo("303");
                    assertThat(submit(again.send()).send().summary()).as(back).isEqualTo("303 replayed");
                });
    }

    @Test
    void aPartOfAPageThatAScriptFetchesHasNewForms() {
        open(PageAddressesTest::form);
        String address = visit("/cart");
        Sender frame = fetch(address).with("X-Turbo-Request-Id", "1").with("Turbo-Frame", "cart");
        Sender swap = fetch(address).with("HX-Request", "true");
        assertThat(Stream.of(navigate(address), frame, frame, swap, swap))
                .map(request -> submit(request.send()).send().summary())
                .containsOnly("303");
    }

    private void open(Container.Service pages) {
        open(filter(), pages);
    }

    private void open(IdempotencyFilter.Builder filter, Container.Service pages) {
        deploy(filter.form("/checkout"), (request, response) -> {
            if (request.getMethod().equals("GET")) {
                pages.serve(request, response);
            } else {
                response.sendRedirect("/orders/" + runs);
            }
        });
    }

    private static void form(HttpServletRequest request, HttpServletResponse response) throws Exception {
        response.getWriter().print(token(request));
    }

    private static String token(HttpServletRequest request) {
        return FormToken.issue(request, "/checkout").orElseThrow();
    }

    private Sender navigate(String target) {
        return request("GET", target)
                .with("Accept", "text/html")
                .with("Upgrade-Insecure-Requests", "1")
                .with("X-User", "ann");
    }

    private Sender fetch(String target) {
        return request("GET", target).with("Sec-Fetch-Mode", "cors").with("X-User", "ann");
    }

    private String visit(String path) {
        return addressAfter(path, navigate(path).send());
    }

    private static String addressAfter(String path, Reply redirect) {
        assertThat(redirect.status()).as(path).isEqualTo(303);
        return path + redirect.headers("Location").get(0);
    }

    private Sender submit(Reply page) {
        return submit(page.text());
    }

    private Sender submit(String token) {
        return request("POST", "/checkout")
                .with("Content-Type", FORM)
                .with("X-User", "ann")
                .body("_semel=" + token);
    }
}
