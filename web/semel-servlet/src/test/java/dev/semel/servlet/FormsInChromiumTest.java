package dev.semel.servlet;

import static dev.semel.servlet.InEachContainer.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Semel;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testing.Chromium;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;

/** Pages that may run no script, in a browser that keeps no page in memory. The shop's tests cover one that does. */
class FormsInChromiumTest {
    private static ChromeDriver browser;
    private static String firstTab;

    private final Store store = MemoryStore.create();
    private final Semel semel =
            Semel.builder(store).storeTimeout(Duration.ofSeconds(30)).build();
    private final List<String> orders = new CopyOnWriteArrayList<>();
    private final AtomicInteger renderings = new AtomicInteger();
    private volatile CountDownLatch visitors = new CountDownLatch(0);
    private URI url;

    @BeforeAll
    static void startBrowser() {
        browser = Chromium.start("--disable-back-forward-cache");
        firstTab = browser.getWindowHandle();
    }

    @AfterAll
    static void quitBrowser() {
        if (browser != null) {
            browser.quit();
        }
    }

    @BeforeEach
    void openShop() {
        IdempotencyFilter filter =
                IdempotencyFilter.builder(semel).form("/checkout").build();
        url = Container.TOMCAT.deploy(filter, this::shop);
        forgetCookies();
        emptyCache();
    }

    @AfterEach
    void close() {
        for (String tab : browser.getWindowHandles()) {
            if (!tab.equals(firstTab)) {
                browser.switchTo().window(tab).close();
            }
        }
        browser.switchTo().window(firstTab);
        semel.close();
        store.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/", "/?cache=no-store", "/?cache=max-age=600", "/checkout"})
    void backShowsTheUsedFormAfterASecondTabLoadedThePage(String page) {
        visit(page);
        buy("tea", "Order 1");
        String secondTab = visitInNewTab(page);

        browser.switchTo().window(firstTab);
        goBack();
        buy("tea", "Order 1");
        browser.switchTo().window(secondTab);
        buy("tea", "Order 2");
        assertThat(orders).hasSize(2);
    }

    @Test
    void eachFormOfAPageKeepsItsOwnTokenWhenTheCacheIsEmptied() {
        visit("/");
        buy("coffee", "Order 1");
        emptyCache();
        goBack();
        buy("tea", "Order 2");
        emptyCache();
        goBack();
        buy("coffee", "Order 1");
        assertThat(orders).containsExactly("coffee", "tea");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/", "/?cache=no-store"})
    void reloadingAUsedFormGivesANewOneThatBackFindsInTurn(String page) {
        visit(page);
        buy("coffee", "Order 1");
        goBack();
        browser.navigate().refresh();
        buy("coffee", "Order 2");
        emptyCache();
        goBack();
        buy("coffee", "Order 2");
    }

    @Test
    void aBookmarkOrACopiedAddressGivesANewForm() {
        visit("/");
        String bookmark = browser.getCurrentUrl();
        browser.switchTo().newWindow(WindowType.TAB).get(bookmark);
        buy("tea", "Order 1");
        browser.switchTo().window(firstTab);
        buy("tea", "Order 2");
        goBack();
        buy("tea", "Order 2");

        visit("/");
        bookmark = browser.getCurrentUrl();
        buy("tea", "Order 3");
        browser.get(bookmark);
        buy("tea", "Order 4");
    }

    @Test
    void aSharedLinkGivesAnotherVisitorAFormOfTheirOwn() {
        visit("/");
        String link = browser.getCurrentUrl();
        buy("tea", "Order 1");
        forgetCookies();
        emptyCache();

        browser.get(link);
        buy("tea", "Order 2");
        emptyCache();
        goBack();
        buy("tea", "Order 2");
    }

    @Test
    void bothCopiesOfACorrectedFormAreOneForm() {
        visit("/");
        buy("nothing", "Choose an item");
        buy("tea", "Order 1");
        visitInNewTab("/");

        browser.switchTo().window(firstTab);
        browser.navigate().back();
        goBack();
        buy("tea", "Order 1");
        assertThat(orders).hasSize(1);
    }

    @Test
    void aFormThatRedirectsToItsOwnPageCanBeUsedAgain() {
        visit("/?cache=no-store");
        buy("sample", "1 so far");
        buy("sample", "2 so far");
        goBack();
        buy("sample", "2 so far");
        assertThat(orders).hasSize(2);
    }

    @Test
    void threeTabsThatLoadAtOnceOnAFirstVisitMakeThreeOrders() {
        visit("/orders/0");
        forgetCookies();
        visitors = new CountDownLatch(3);
        browser.executeScript("for (const tab of [1, 2, 3]) window.open('/?tab=' + tab, '_blank', 'noopener')");
        until(() -> browser.getWindowHandles().size() == 4);
        List<String> tabs = new ArrayList<>(browser.getWindowHandles());
        tabs.remove(firstTab);
        tabs.forEach(tab -> {
            browser.switchTo().window(tab);
            awaitText("so far");
        });

        for (int tab = 0; tab < 3; tab++) {
            browser.switchTo().window(tabs.get(tab));
            buy("tea", "Order " + (tab + 1));
            emptyCache();
            goBack();
            buy("tea", "Order " + (tab + 1));
        }
        assertThat(orders).hasSize(3);
    }

    @Test
    void aVisitRendersThePageOnceAndKeepsItsQueryAndFragment() {
        visit("/?a=1&b=%26#coffee");
        assertThat(renderings).hasValue(1);
        assertThat(browser.getCurrentUrl()).startsWith(url + "/?a=1&b=%26").endsWith("#coffee");
    }

    private void shop(HttpServletRequest request, HttpServletResponse response) throws Exception {
        response.setContentType("text/html;charset=UTF-8");
        response.setHeader("Content-Security-Policy", "default-src 'none'");
        String item = request.getParameter("item");
        if (request.getRequestURI().startsWith("/orders/")) {
            response.getWriter().print("Order " + request.getRequestURI().substring("/orders/".length()));
        } else if (request.getRequestURI().equals("/favicon.ico")) {
            response.setStatus(204);
        } else if (item == null) {
            renderings.incrementAndGet();
            visitors.countDown();
            visitors.await();
            showForms(request, response);
        } else if (item.equals("nothing")) {
            InEachContainer.protection(request).nothingHappened();
            response.getWriter().print("Choose an item. ");
            showForms(request, response);
        } else {
            orders.add(item);
            response.sendRedirect(item.equals("sample") ? request.getHeader("Referer") : "/orders/" + orders.size());
        }
    }

    private void showForms(HttpServletRequest request, HttpServletResponse response) throws Exception {
        String action = request.getRequestURI().equals("/checkout") ? "" : "/checkout";
        if (request.getParameter("cache") != null) {
            response.setHeader("Cache-Control", request.getParameter("cache"));
        }
        response.getWriter().print(orders.size() + " so far");
        for (String item : List.of("tea", "coffee", "sample")) {
            String buttons = button(item) + (item.equals("tea") ? button("nothing") : "");
            response.getWriter()
                    .print("<form method=post action='%s'>%s%s</form>"
                            .formatted(action, FormToken.field(request, action), buttons));
        }
    }

    private static String button(String item) {
        return "<button id=%s name=item value=%1$s>Buy</button>".formatted(item);
    }

    private void visit(String page) {
        browser.get(url + page);
    }

    private String visitInNewTab(String page) {
        String tab = browser.switchTo().newWindow(WindowType.TAB).getWindowHandle();
        visit(page);
        return tab;
    }

    private static void buy(String item, String expected) {
        browser.executeScript("window.left = true");
        browser.findElement(By.id(item)).click();
        assertThat(awaitText("")).contains(expected);
    }

    private static void goBack() {
        browser.navigate().back();
        awaitText("so far");
    }

    /** Waits for a page with this text, other than the one whose button was pressed, and returns all its text. */
    private static String awaitText(String text) {
        String script = "return window.left || document.readyState != 'complete' ? '' : document.body.innerText";
        String[] page = {""};
        until(() -> {
            try {
                page[0] = Objects.toString(browser.executeScript(script), "");
                return !page[0].isEmpty() && page[0].contains(text);
            } catch (WebDriverException betweenPages) {
                return false;
            }
        });
        return page[0];
    }

    private static void emptyCache() {
        browser.executeCdpCommand("Network.clearBrowserCache", Map.of());
    }

    private static void forgetCookies() {
        browser.executeCdpCommand("Network.clearBrowserCookies", Map.of());
    }
}
