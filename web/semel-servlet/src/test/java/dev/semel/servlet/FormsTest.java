package dev.semel.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.CallContext;
import dev.semel.RefusedException;
import dev.semel.Semel;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.servlet.internal.container.ServletResponses;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.URLEncoder;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FormsTest extends InEachContainer {
    private static final Pattern TOKEN = Pattern.compile("<input type=\"hidden\" name=\"_semel\" value=\"([^\"]+)\">");
    private static final String SECRET = "a secret of thirty-two characters";

    private final AtomicInteger orders = new AtomicInteger();

    /** Shows a form for the action in the query. A submission does what its {@code item} says. */
    private void shop(HttpServletRequest request, HttpServletResponse response) throws Exception {
        String item = Objects.requireNonNullElse(request.getParameter("item"), "");
        if (request.getMethod().equals("GET")) {
            response.getWriter().print(FormToken.field(request, request.getParameter("action")));
        } else if (item.isEmpty()) {
            protection(request).nothingHappened();
            response.getWriter().print("Choose an item. " + FormToken.field(request, "/checkout"));
        } else if (item.startsWith("/")) {
            response.setStatus(307);
            response.setHeader("Location", item);
        } else if (item.matches("\\d+")) {
            response.setHeader("Retry-After", "1");
            response.setStatus(Integer.parseInt(item));
        } else {
            if (item.equals("slow")) {
                release.await();
            }
            response.sendRedirect(item.contains(":") ? item : "/orders/" + orders.incrementAndGet());
        }
    }

    @BeforeEach
    void openShop() {
        openShop(FormSettings.defaults(), Protection.leased());
    }

    @Test
    void aDoubleClickWaitsAndGetsTheSameRedirect() {
        Sender submit = submit(token(), "item=slow");
        CompletableFuture<Reply> first = submit.sendAsync();
        until(() -> runs.get() == 1);
        CompletableFuture<Reply> second = submit.sendAsync();
        Awaitility.await().during(Duration.ofMillis(200)).until(() -> !second.isDone());
        release.countDown();

        assertThat(List.of(first.join(), second.join()))
                .map(reply -> reply.status() + " " + reply.headers("Location"))
                .containsOnly("303 [/orders/1]");
        assertThat(orders).hasValue(1);
    }

    @Test
    void noRedirectFreesAToken() {
        for (String location : List.of("/checkout", "/checkout/")) {
            Sender submit = submit(token(), "item=" + location);
            assertThat(summaries(submit, submit)).as(location).containsExactly("307", "307 replayed");
        }
        assertThat(runs).hasValue(2);
    }

    @Test
    void threeTabsSubmittedInReverseMakeThreeOrders() {
        List<String> tabs = List.of(token(), token(), token());
        assertThat(List.of(2, 1, 0))
                .flatMap(tab -> submit(tabs.get(tab), "item=tea").send().headers("Location"))
                .containsExactly("/orders/1", "/orders/2", "/orders/3");
    }

    @Test
    void aTokenCostsNoStorageUntilItIsUsed() {
        String token = token();
        assertThat(records()).as("the secret alone").isOne();
        submit(token, "item=tea").send();
        assertThat(records()).isEqualTo(2);
    }

    @Test
    void aTokenIsRefusedForAnotherUserOrFormOrWhenMissing() {
        String fields = "item=tea&_semel=" + token();
        assertNotice(form("/checkout").with("X-User", "bob").body(fields), FormNotice.Kind.FOREIGN);
        assertNotice(form("/checkout").body(fields), FormNotice.Kind.FOREIGN);
        assertNotice(form("/orders/7/cancel").with("X-User", "ann").body(fields), FormNotice.Kind.FOREIGN);
        assertNotice(form("/checkout").key("k").body("item=tea"), FormNotice.Kind.MISSING);
        assertNotice(submit("", "item=tea"), FormNotice.Kind.MISSING);
        assertThat(runs).hasValue(0);
    }

    @Test
    void anEditedResubmitIsToldSoWithALinkToTheResult() {
        String token = token();
        submit(token, "item=tea").send();
        assertThat(assertNotice(submit(token, "item=coffee"), FormNotice.Kind.ALREADY_SUBMITTED))
                .contains("<a href=\"/orders/1\">See the result</a>");
        assertThat(orders).hasValue(1);
    }

    @Test
    void theLinkToTheResultIsOnlyEverALink() {
        String script = token();
        submit(script, "item=javascript:alert(1)").send();
        assertThat(submit(script, "item=tea").send().text()).doesNotContain("javascript");
        String markup = token();
        submit(markup, "item=http://127.0.0.1/%22%3E%3Cb%3E").send();
        assertThat(submit(markup, "item=tea").send().text()).contains("href=\"http://127.0.0.1/&quot;>&lt;b>\"");
    }

    @Test
    void aFailedValidationShowsTheSameTokenAndLeavesItUsable() {
        String token = token();
        assertThat(tokenIn(submit(token, "item=").send())).isEqualTo(token);
        assertThat(submit(token, "item=tea").send().summary()).isEqualTo("303");
    }

    @Test
    void aReportedValidationErrorFreesTheTokenOnlyIfTheSubmissionIsTurnedDown() {
        String token = token();
        deploy(filter().form("/checkout"), (request, response) -> {
            protection(request).validationFailed();
            switch (request.getParameter("then")) {
                case "form" -> response.getWriter().print(FormToken.field(request, "/checkout"));
                case "error" -> response.setStatus(422);
                default -> response.getWriter().print("Thank you");
            }
        });
        assertThat(tokenIn(submit(token, "then=form").send())).isEqualTo(token);
        assertThat(summaries(submit(token, "then=error"), submit(token, "then=act"), submit(token, "then=act")))
                .containsExactly("422", "200", "200 replayed");
    }

    @Test
    void noOtherAnswerFreesTheToken() {
        for (String status : List.of("400", "401", "403", "422", "429", "500")) {
            Sender submit = submit(token(), "item=" + status);
            assertThat(summaries(submit, submit)).containsExactly(status, status + " replayed");
        }
        String token = token();
        submit(token, "item=503").send();
        assertNotice(submit(token, "item=503"), FormNotice.Kind.IN_DOUBT);
        assertNotice(submit(token, "item=tea"), FormNotice.Kind.IN_DOUBT);
        assertThat(runs).hasValue(7);
    }

    @Test
    void aChangedCsrfValueIsNoMismatch() {
        String token = token();
        assertThat(summaries(
                        submit(token, "_csrf=one&item=tea"),
                        submit(token, "item=tea&_csrf=two").with("X-Peek", "yes")))
                .containsExactly("303", "303 replayed");
    }

    @Test
    void aFormWithAFileIsComparedByItsParts() {
        String token = tokenIn(page("/upload/photo").with("X-User", "ann").send());
        BiFunction<String, String, Sender> upload = (csrf, file) -> BodiesTest.multipart(
                request("POST", "/upload/photo?_csrf=" + csrf).with("X-User", "ann"),
                "boundary-" + csrf,
                Map.of("_semel", token, "_csrf", csrf, "item", "tea"),
                file);
        assertThat(summaries(upload.apply("one", "photo"), upload.apply("two", "photo"), upload.apply("one", "other")))
                .containsExactly("303", "303 replayed", "409");
    }

    @Test
    void aDuplicateThatCannotWaitAnyLongerIsToldToReload() {
        openShop(FormSettings.defaults(), Protection.leased().waitFor(Duration.ofMillis(20)));
        String token = token();
        submit(token, "item=slow").sendAsync();
        until(() -> runs.get() == 1);
        assertNotice(submit(token, "item=slow"), FormNotice.Kind.IN_PROGRESS);
        assertNotice(submit(token, "item=tea"), FormNotice.Kind.IN_PROGRESS);
    }

    @Test
    void aTokenExpiresBeforeItsRecordHoweverShortTheRetention() throws Exception {
        Protection forgetful = Protection.leased().retention(Duration.ofMillis(1));
        openShop(FormSettings.defaults(), forgetful);
        Sender submit = submit(token(), "item=tea");
        submit.send();
        Thread.sleep(5);
        assertThat(submit.send().summary()).isEqualTo("303 replayed");

        openShop(FormSettings.defaults().clock(Clock.offset(Clock.systemUTC(), Duration.ofHours(13))), forgetful);
        assertNotice(submit, FormNotice.Kind.ALREADY_SUBMITTED);
        assertThat(orders).hasValue(1);
    }

    @Test
    void anExpiredFormIsToldWhatIsKnownOfIt() {
        Sender used = submit(token(), "item=tea");
        Sender doubtful = submit(token(), "item=504");
        Sender unused = submit(token(), "item=tea");
        Sender forgotten = submit(token(), "item=tea");
        summaries(used, doubtful);

        openShopAfter(Duration.ofHours(12).plusMinutes(1));
        assertThat(assertNotice(used, FormNotice.Kind.ALREADY_SUBMITTED)).contains("href=\"/orders/1\"");
        assertNotice(doubtful, FormNotice.Kind.IN_DOUBT);
        assertThat(assertNotice(unused, FormNotice.Kind.EXPIRED_UNUSED)).contains("Nothing was done");

        openShopAfter(Duration.ofHours(13));
        assertThat(assertNotice(forgotten, FormNotice.Kind.EXPIRED)).doesNotContain("Nothing was done");
        assertThat(assertNotice(unused, FormNotice.Kind.EXPIRED_UNUSED)).contains("Nothing was done");

        // A node whose clock is behind must not make that answer false.
        openShop();
        assertNotice(unused, FormNotice.Kind.EXPIRED_UNUSED);
        assertThat(orders).hasValue(1);
    }

    private void openShopAfter(Duration wait) {
        openShop(FormSettings.defaults().clock(Clock.offset(Clock.systemUTC(), wait)), Protection.leased());
    }

    @Test
    void aSessionIdIsNeitherStoredNorReplayed() {
        Sender submit = submit(token(), "item=http://127.0.0.1/orders/1;jsessionid=A1.node-2;v=1%3Fa%3Db");
        submit.send();
        assertThat(submit.send().headers("Location")).containsExactly("http://127.0.0.1/orders/1;v=1?a=b");
    }

    @Test
    void aRetryIsGivenNoSessionButItsOwn() {
        Sender submit = submit(token(), "item=tea");
        String cookieless = "item=tea&_semel=" + token();
        deploy(filter().form("/checkout"), (request, response) -> {
            request.getSession();
            response.setStatus(303);
            response.setHeader("Location", response.encodeRedirectURL("/orders/1"));
            response.getWriter().print(response.encodeURL("/orders"));
        });
        submit.send();
        Reply replay = submit.send();
        assertThat(replay.headers("Location")).containsExactly("/orders/1");
        assertThat(replay.text()).isEqualTo("/orders");

        for (int i = 0; i < 2; i++) {
            String session =
                    request("GET", "/").send().headers("Location").get(0).replaceFirst(".*;", ";");
            Reply reply = form("/checkout" + session)
                    .with("X-User", "ann")
                    .body(cookieless)
                    .send();
            assertThat(session).startsWith(";jsessionid=");
            assertThat(reply.headers("Location")).containsExactly("/orders/1" + session);
        }
    }

    @Test
    void withNoSecretATokenIsValidOnEveryNodeOfItsStoreAndNoOther() {
        String token = token();
        try (Store other = MemoryStore.create();
                Semel stranger = Semel.builder(other).build();
                Semel secondNode = Semel.builder(store).build()) {
            deploy(IdempotencyFilter.builder(stranger).form("/checkout"), this::shop);
            assertNotice(submit(token, "item=tea"), FormNotice.Kind.FOREIGN);
            deploy(IdempotencyFilter.builder(secondNode).form("/checkout"), this::shop);
            assertThat(submit(token, "item=tea").send().summary()).isEqualTo("303");
        }
    }

    @Test
    void withoutTheStoreNothingRunsAndNoSecretIsMadeUp() {
        String token = token();
        store.close();
        assertNotice(submit(token, "item=tea"), FormNotice.Kind.UNAVAILABLE);
        assertThatThrownBy(filter().form("/checkout")::build).hasMessageContaining("configure a secret");
        assertThat(runs).hasValue(0);
    }

    @Test
    void aUsedTokenStaysUsedWhenTheSecretIsRotated() {
        openShop(FormSettings.defaults().secrets(List.of(SECRET)), Protection.leased());
        Sender submit = submit(token(), "item=tea");
        submit.send();
        openShop(FormSettings.defaults().secrets(List.of("new " + SECRET, SECRET)), Protection.leased());
        assertThat(submit.send().summary()).isEqualTo("303 replayed");
    }

    @Test
    void anAnonymousVisitorIsKnownByACookie() {
        Reply page = page("/checkout").send();
        assertThat(page.headers("Set-Cookie")).singleElement().asString().contains("HttpOnly", "SameSite=Lax");
        Sender submit = form("/checkout").body("item=tea&_semel=" + tokenIn(page));

        assertNotice(submit, FormNotice.Kind.FOREIGN);
        assertNotice(submit.with("Cookie", cookieOf(page("/checkout").send())), FormNotice.Kind.FOREIGN);
        assertThat(summaries(submit.with("Cookie", cookieOf(page)), submit.with("Cookie", "more=1; " + cookieOf(page))))
                .containsExactly("303", "303 replayed");
        assertThat(page("/checkout").with("Cookie", cookieOf(page)).send().headers("Set-Cookie"))
                .isEmpty();
    }

    @Test
    void threePagesLoadedAtOnceOnAFirstVisitMakeThreeOrders() {
        List<Reply> tabs = List.of(
                page("/checkout").send(),
                page("/checkout").send(),
                page("/checkout").send());
        Map<String, String> jar = new LinkedHashMap<>();
        tabs.forEach(tab -> jar.put(cookieOf(tab).replaceFirst("=.*", ""), cookieOf(tab)));
        Sender submit = form("/checkout").with("Cookie", String.join("; ", jar.values()));

        assertThat(tabs)
                .map(tab ->
                        submit.body("item=tea&_semel=" + tokenIn(tab)).send().summary())
                .containsExactly("303", "303", "303");
        assertThat(orders).hasValue(3);
        assertNotice(submit.body("item=tea&_semel=" + tokenIn(page("/checkout").send())), FormNotice.Kind.FOREIGN);
    }

    @Test
    void aVisitorsCookiesDoNotGrowWithoutLimit() {
        List<String> cookies = IntStream.range(0, 65)
                .mapToObj(n -> "semel_visitor_%08d=%022d".formatted(n, n))
                .toList();
        Reply page = page("/checkout")
                .with("Accept", "text/html")
                .with("Cookie", String.join("; ", cookies))
                .send();
        assertThat(page.headers("Set-Cookie"))
                .map(cookie -> cookie.replaceFirst(";.*", ""))
                .containsExactly("semel_visitor_00000001=", "semel_visitor_00000002=");
        Sender submit = form("/checkout").with("Cookie", cookies.get(0)).body("item=tea&_semel=" + tokenIn(page));
        assertThat(submit.send().summary()).isEqualTo("303");
    }

    @Test
    void aPagesFirstTokenIsAnErrorOnceTheResponseIsCommitted() {
        deploy(filter().form("/checkout"), (request, response) -> {
            if (request.getParameter("early") != null) {
                FormToken.field(request, "/checkout");
            }
            response.flushBuffer();
            try {
                shop(request, response);
            } catch (IllegalStateException e) {
                response.getWriter().print(e.getMessage());
            }
        });
        assertThat(page("/checkout").with("Accept", "text/html").send().text())
                .contains("committed before the page asked for the token of /checkout", "before it flushes");
        assertThat(page("/checkout&early").with("Accept", "text/html").send().text())
                .containsPattern(TOKEN);
    }

    @Test
    void aTokenIsRefusedForTheSameNameInAnotherTenant() {
        AtomicReference<String> tenant = new AtomicReference<>("acme");
        try (Store own = MemoryStore.create();
                Semel tenants = Semel.builder(own)
                        .callContext(CallContext.ofTenant(tenant::get, tenant::set))
                        .build()) {
            deploy(IdempotencyFilter.builder(tenants).form("/checkout"), this::shop);
            Sender submit = submit(token(), "item=tea");
            assertThat(summaries(submit, submit)).containsExactly("303", "303 replayed");
            tenant.set("globex");
            assertNotice(submit, FormNotice.Kind.FOREIGN);
            assertThat(orders).hasValue(1);
        }
    }

    @Test
    void aPageWithATokenIsKeptForBackAloneUnlessThatIsTurnedOff() {
        assertThat(page("/checkout").send().headers("Cache-Control")).containsExactly("private, no-cache");
        openShop(FormSettings.defaults().keepInHistory(false), Protection.leased());
        assertThat(page("/checkout").send().headers("Cache-Control")).isEmpty();
    }

    @Test
    void aLongPageIsStillKeptForBack() {
        deploy(filter().form("/checkout"), (request, response) -> {
            response.getWriter().print("x".repeat(200_000));
            shop(request, response);
        });
        assertThat(page("/checkout").with("Accept", "text/html").send().headers("Cache-Control"))
                .containsExactly("private, no-cache");
    }

    @Test
    void aRefusalFromFurtherInIsNeitherStoredNorFreesTheToken() {
        String token = token();
        deploy(
                filter().form("/checkout"),
                (request, response) -> ServletResponses.send(
                        ProblemException.of(RefusedException.Reason.IN_PROGRESS).response(), response));
        assertThat(submit(token, "item=tea").send().summary()).isEqualTo("409 in-progress");
        assertNotice(submit(token, "item=tea"), FormNotice.Kind.IN_DOUBT);
    }

    @Test
    void anActionMeansWhatItMeansToABrowser() {
        for (String action : List.of(
                "/shop/checkout", "../checkout?a=b#c", url + "/shop/checkout;jsessionid=1", "/shop/%63heckout")) {
            Reply page = request("GET", "/shop/cart/view?action=" + URLEncoder.encode(action, UTF_8))
                    .with("X-User", "ann")
                    .send();
            Sender submit = form("/shop/checkout").with("X-User", "ann").body("item=tea&_semel=" + tokenIn(page));
            assertThat(submit.send().summary()).as(action).isEqualTo("303");
        }
        assertThat(page("/undeclared").send().status()).isEqualTo(500);
    }

    @Test
    void anApplicationCanRenderTheNoticesItself() {
        openShop(
                FormSettings.defaults()
                        .notices((notice, request, response) ->
                                response.getWriter().print(notice.kind())),
                Protection.leased().maxRequestBytes(100));
        Reply reply = submit(token(), "item=" + "x".repeat(100)).send();
        assertThat(reply.status() + " " + reply.text()).isEqualTo("413 UNREADABLE");
    }

    private void openShop(FormSettings settings, Protection protection) {
        deploy(
                filter().forms(settings)
                        .form("/checkout", protection)
                        .form("/orders/*/cancel")
                        .form("/upload/photo"),
                this::shop);
    }

    private Sender page(String action) {
        return request("GET", "/?action=" + action);
    }

    private String token() {
        return tokenIn(page("/checkout").with("X-User", "ann").send());
    }

    private Sender form(String action) {
        return request("POST", action).with("Content-Type", FORM);
    }

    private Sender submit(String token, String fields) {
        return form("/checkout").with("X-User", "ann").body(fields + "&_semel=" + token);
    }

    private int records() {
        return store.listCompleted(null, 100)
                .toCompletableFuture()
                .join()
                .items()
                .size();
    }

    private static String tokenIn(Reply page) {
        Matcher token = TOKEN.matcher(page.text());
        assertThat(token.find()).as(page.toString()).isTrue();
        return token.group(1);
    }

    private static String cookieOf(Reply page) {
        return page.headers("Set-Cookie").get(0).replaceFirst(";.*", "");
    }

    private static String assertNotice(Sender request, FormNotice.Kind kind) {
        FormNotice expected = new FormNotice(kind, null);
        Reply reply = request.send();
        assertThat(reply.text()).contains("<h1>" + expected.title() + "</h1>");
        assertThat(reply.status()).isEqualTo(expected.status());
        assertThat(reply.headers("Cache-Control")).containsExactly("no-store");
        return reply.text();
    }
}
