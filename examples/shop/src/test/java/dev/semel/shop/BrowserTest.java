package dev.semel.shop;

import static dev.semel.shop.RunningShop.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.testing.Chromium;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.interactions.Actions;

/** A person at the shop, in headless Chromium. {@code -Dshop.screenshots=DIRECTORY} keeps a picture of each page. */
class BrowserTest {
    private static ChromeDriver browser;
    private static RunningShop shop;

    @BeforeAll
    static void open(@TempDir Path directory) {
        browser = Chromium.start();
        shop = new RunningShop(RunningShop.sqliteIn(directory));
    }

    @AfterAll
    static void close() {
        if (browser != null) {
            browser.quit();
        }
        if (shop != null) {
            shop.close();
        }
    }

    @BeforeEach
    void startAfresh() {
        shop.clear();
        setWidth(1100);
    }

    @Test
    void aDoubleClickOnPayAndAReloadMakeOneOrder() throws IOException {
        fillIn("Ada");
        screenshot("shop");
        // Neither request is served until both have arrived, so the browser must really send two.
        shop.checkouts = new CountDownLatch(2);
        new Actions(browser)
                .moveToElement(browser.findElement(By.id("pay")))
                .click()
                .pause(Duration.ofMillis(150))
                .click()
                .perform();
        awaitText("Charged once");

        screenshot("order-paid");

        browser.navigate().refresh();
        awaitText("Charged once");
        shop.assertPaidOrders(1);
    }

    @Test
    void goingBackAndPayingAgainMakesNoSecondOrder() throws IOException {
        fillIn("Ada");
        String receipt = pay();
        goBack();
        assertThat(pay()).isEqualTo(receipt);

        goBack();
        browser.findElement(By.name("customer")).sendKeys(" Lovelace");
        browser.findElement(By.id("pay")).click();
        awaitText("already submitted");
        screenshot("already-submitted");
        browser.findElement(By.linkText("See your order")).click();
        awaitText("Charged once");
        assertThat(browser.getCurrentUrl()).isEqualTo(receipt);
        shop.assertPaidOrders(1);

        browser.findElement(By.linkText("Order more")).click();
        awaitText("Checkout");
        browser.findElement(By.name("customer")).sendKeys("Ada");
        assertThat(pay()).isNotEqualTo(receipt);
        shop.assertPaidOrders(2);
    }

    @Test
    void backFindsTheUsedFormEvenWhenThePageIsNoLongerInMemory() {
        fillIn("Ada");
        String token = token();
        browser.executeScript("window.kept = new BroadcastChannel('evict'); kept.onmessage = () => {}");
        pay();
        dropFromMemory();
        goBack();
        assertThat(browser.executeScript("return 'kept' in window")).isEqualTo(false);
        assertThat(token()).isEqualTo(token);
    }

    @ParameterizedTest(name = "page still in memory: {0}")
    @ValueSource(booleans = {false, true})
    void backAfterTheShopWasLoadedInASecondTabMakesNoSecondOrder(boolean inMemory) {
        String first = browser.getWindowHandle();
        fillIn("Ada");
        browser.executeScript("window.kept = new BroadcastChannel('evict'); kept.onmessage = () => {}");
        String receipt = pay();
        if (!inMemory) {
            dropFromMemory();
        }
        String second = browser.switchTo().newWindow(WindowType.TAB).getWindowHandle();
        fillIn("Grace");

        browser.switchTo().window(first);
        goBack();
        assertThat(browser.executeScript("return 'kept' in window")).isEqualTo(inMemory);
        assertThat(pay()).isEqualTo(receipt);
        shop.assertPaidOrders(1);

        browser.switchTo().window(second);
        assertThat(pay()).isNotEqualTo(receipt);
        browser.close();
        browser.switchTo().window(first);
        shop.assertPaidOrders(2);
    }

    @Test
    void threeTabsPaidInReverseMakeThreeOrders() throws IOException {
        String home = browser.getWindowHandle();
        List<String> tabs = new ArrayList<>();
        for (String name : List.of("Ada", "Grace", "Zoë <b>")) {
            tabs.add(0, browser.switchTo().newWindow(WindowType.TAB).getWindowHandle());
            fillIn(name);
        }
        for (String tab : tabs) {
            browser.switchTo().window(tab);
            pay();
            browser.close();
        }
        browser.switchTo().window(home);
        shop.assertPaidOrders(3);
        visit("/orders");
        awaitText("Zoë <b>");
        screenshot("orders");
    }

    @Test
    void aFormThatFailsValidationCanBeCorrected() throws IOException {
        fillIn("");
        String token = token();
        browser.findElement(By.id("pay")).click();
        awaitText("Tell us your name.");
        screenshot("shop-invalid");
        assertThat(token()).isEqualTo(token);
        browser.findElement(By.name("customer")).sendKeys("Ada");
        pay();
        shop.assertPaidOrders(1);
    }

    @Test
    void aPaymentFallsIntoDoubtAndIsSettledWithOneCharge() throws IOException {
        visit("/bank");
        browser.findElement(By.id("switch")).click();
        awaitText("Now buy some coffee");
        fillIn("Ada");
        browser.findElement(By.id("pay")).click();
        awaitText("The bank did not answer");
        screenshot("order-in-doubt");
        String order = browser.getCurrentUrl();

        visit("/bank");
        screenshot("bank");
        browser.findElement(By.id("switch")).click();
        awaitText("Delivered");
        browser.get(order);
        awaitText("Charged once");
        shop.assertPaidOrders(1);
    }

    @Test
    void aDeclinedCardPutsTheBagsBackOnTheShelf() throws IOException {
        visit("/bank");
        browser.findElement(By.id("decline")).click();
        awaitText("Accept cards again");
        fillIn("Ada");
        browser.findElement(By.id("pay")).click();
        awaitText("You have paid nothing");
        screenshot("order-declined");

        visit("/");
        assertShopPage("hazelnut, 250 g · " + RunningShop.BAGS + " left");
        assertThat(shop.bank().latestCharges()).isEmpty();
    }

    @Test
    void theInDoubtPageKeepsTheKeyboardFocusWhileItUpdates() {
        shop.bank().loseResponses(true);
        fillIn("Ada");
        browser.findElement(By.id("pay")).click();
        awaitText("The bank did not answer");
        browser.executeScript("document.getElementById('switch').focus(); window.kept = true;"
                + " performance.clearResourceTimings()");
        until(() -> isTrue("!window.kept || performance.getEntriesByType('resource').length >= 2"));
        assertThat(browser.switchTo().activeElement().getDomAttribute("id")).isEqualTo("switch");

        browser.executeScript("arguments[0].focus()", browser.findElement(By.linkText("Order more")));
        shop.bank().loseResponses(false);
        awaitText("Charged once");
        assertThat(browser.switchTo().activeElement().getText()).isEqualTo("Order more");
        assertThat(browser.findElement(By.cssSelector("[role=status]")).getText())
                .isEqualTo("Paid");
    }

    @ParameterizedTest(name = "{0} px, for {1}")
    @CsvSource({"320, Ada", "390, Ada", "390, W", "720, W", "1100, W"})
    void amountsAndStatesAreInView(int width, String name) throws IOException {
        setWidth(width);
        fillIn(name.length() == 1 ? name.repeat(60) : name);
        for (String page :
                List.of(pay(), shop.url("/orders").toString(), shop.url("/bank").toString())) {
            browser.get(page);
            screenshot(
                    "in-view-" + name + page.replaceAll(".*//[^/]*|\\d{5,}", "").replace('/', '-'));
            assertThat(
                            browser.executeScript(
                                    "const edge = document.querySelector('.card').getBoundingClientRect().right;"
                                            + " return [...document.querySelectorAll('.card :is(td, dd, .badge)')]"
                                            + ".filter(cell => cell.getBoundingClientRect().right > edge).map(cell => cell.innerText)"))
                    .as(page)
                    .isEqualTo(List.of());
            assertThat(isTrue("document.documentElement.scrollWidth <= " + width))
                    .as(page)
                    .isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"/checkout, Checkout", "/nowhere, no such page", "/orders/1, no such page", "/orders/x, no such page"})
    void everyAddressShowsAPageOfTheShop(String path, String text) throws IOException {
        visit(path);
        assertShopPage(text);
        screenshot("address" + path.replace('/', '-'));
    }

    @Test
    void anExpiredFormSaysThatItsOrderWasPlaced() throws IOException {
        fillIn("Ada");
        String receipt = pay();
        goBack();
        shop.formAge = Duration.ofHours(13);
        submitFor("already submitted");
        browser.findElement(By.linkText("See your order")).click();
        awaitText("Charged once");
        assertThat(browser.getCurrentUrl()).isEqualTo(receipt);
        shop.assertPaidOrders(1);
    }

    @ParameterizedTest
    @CsvSource({"PT12H1M, No order was placed", "P9D, too old to tell"})
    void anExpiredFormSaysWhatIsKnownOfItsOrder(Duration age, String text) throws IOException {
        fillIn("Ada");
        shop.formAge = age;
        submitFor(text);
        screenshot("expired-" + age);
        assertThat(shop.orders()).isEmpty();
    }

    @Test
    void aNoticeLooksLikeTheShop() {
        fillIn("Ada");
        browser.executeScript("document.querySelector('[name=_semel]').remove()");
        submitFor("This form is incomplete");
    }

    @Test
    void eachErrorIsTiedToItsField() throws IOException {
        fillIn("");
        browser.executeScript("const form = document.forms[0]; form.noValidate = true; form.quantity.value = 21");
        submitFor("Tell us your name.");
        screenshot("shop-errors");

        Map.of("customer", "Tell us your name.", "quantity", "Take at most 20 bags.")
                .forEach((name, error) -> {
                    WebElement field = browser.findElement(By.name(name));
                    assertThat(field.getDomAttribute("aria-invalid")).isEqualTo("true");
                    assertThat(browser.findElement(By.id(field.getDomAttribute("aria-describedby")))
                                    .getText())
                            .isEqualTo(error);
                });
        until(() -> "customer".equals(browser.switchTo().activeElement().getDomAttribute("name")));
    }

    @Test
    void aReplayedRedirectHasNoSessionId() {
        shop.startsSessions = true;
        fillIn("Ada");
        pay();
        browser.manage().deleteCookieNamed("JSESSIONID");
        goBack();
        assertThat(pay()).doesNotContainIgnoringCase("jsessionid");
        browser.manage().deleteCookieNamed("JSESSIONID");
    }

    private static void submitFor(String text) {
        browser.findElement(By.id("pay")).click();
        until(() -> isTrue("location.pathname != '/' && document.readyState == 'complete'"));
        assertShopPage(text);
    }

    private static void assertShopPage(String text) {
        assertThat(browser.findElement(By.tagName("body")).getText()).contains("Once Coffee", text);
    }

    private static boolean isTrue(String script) {
        try {
            return Boolean.TRUE.equals(browser.executeScript("return " + script));
        } catch (WebDriverException betweenPages) {
            return false;
        }
    }

    private static void setWidth(int pixels) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", pixels, "height", 760, "deviceScaleFactor", 1, "mobile", false));
    }

    private static void visit(String path) {
        browser.get(shop.url(path).toString());
    }

    private static void fillIn(String name) {
        visit("/");
        browser.findElement(By.name("customer")).sendKeys(name);
    }

    /** Returns the address of the receipt. */
    private static String pay() {
        browser.findElement(By.id("pay")).click();
        awaitText("Charged once");
        return browser.getCurrentUrl();
    }

    /** A message for a page in the back/forward cache drops it from there. */
    private static void dropFromMemory() {
        browser.executeAsyncScript("const done = arguments[0]; window.heard = new BroadcastChannel('evict');"
                + " heard.onmessage = () => done(); new BroadcastChannel('evict').postMessage('')");
    }

    private static void goBack() {
        browser.navigate().back();
        awaitText("Checkout");
    }

    private static String token() {
        return browser.findElement(By.name("_semel")).getDomProperty("value");
    }

    private static void awaitText(String text) {
        until(() -> {
            try {
                return browser.findElement(By.tagName("body")).getText().contains(text);
            } catch (WebDriverException betweenPages) {
                return false;
            }
        });
    }

    private static void screenshot(String name) throws IOException {
        String directory = System.getProperty("shop.screenshots");
        if (directory != null) {
            Files.write(
                    Files.createDirectories(Path.of(directory))
                            .resolve(name + "-" + browser.executeScript("return innerWidth") + ".png"),
                    browser.getScreenshotAs(OutputType.BYTES));
        }
    }
}
