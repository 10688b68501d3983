package dev.semel.gateway.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.DurableOperation;
import dev.semel.Step;
import dev.semel.gateway.Admin;
import dev.semel.http.StoredResponse;
import dev.semel.testing.Chromium;
import dev.semel.testing.http.Reply;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;

/** Someone on call, in headless Chromium. */
class ConsoleBrowserTest extends AdminFixture {
    private static ChromeDriver browser;

    @BeforeAll
    static void openBrowser() {
        browser = Chromium.start();
    }

    @AfterAll
    static void closeBrowser() {
        if (browser != null) {
            browser.quit();
        }
    }

    private static WebElement find(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    private static void awaitText(String selector, String text) {
        until(() -> find(selector).getText().contains(text));
    }

    @Test
    void aRecordInDoubtIsFoundAndResolvedAndTheNextRetryReplaysIt() throws IOException {
        start();
        putInDoubt(payment("order-16"));
        putInDoubt(payment("order-17"));
        assertThat(payment("order-17").send().text()).contains("outcome-unknown");
        now.addAndGet(5 * 60_000);

        browser.get(admin.consoleUrl().toString());
        awaitText("#doubts", "order-17");
        assertThat(find("#doubts li").getText()).contains("order-16", "POST /pay", "in doubt for 5 min", "504");
        find("#key").sendKeys("order-17", Keys.ENTER);
        awaitText("#found", "order-17");
        find("#found .not-happened").click();
        find("#cancel").click();
        find("#found .happened").click();
        assertThat(sources).isEmpty();
        find("#status").sendKeys("201");
        find("#body").sendKeys("{\"id\":\"ch_é\"}");
        find("#resolve").click();
        awaitText("#found", "Retries get status 201");

        Reply retry = payment("order-17").send();
        assertThat(retry.status()).isEqualTo(201);
        assertThat(retry.text()).isEqualTo("{\"id\":\"ch_é\"}");
        assertThat(retry.headers("Idempotent-Replayed")).containsExactly("true");
        assertThat(retry.headers("Content-Type")).containsExactly("application/json");
        assertThat(runs).hasValue(2);
        awaitText("#replays", "1");
        assertThat(find("#firstRuns").getText() + find("#refusals").getText()).isEqualTo("21");
        assertThat(browser.findElements(By.cssSelector("#chart rect.replays"))).hasSize(1);

        find("#doubts .not-happened").click();
        find("#resolve").click();
        awaitText("#doubts-note", "Nothing is in doubt");
        assertThat(payment("order-16").send().text()).isEqualTo("secret 3");
    }

    @Test
    void notHappenedIsRefusedWithTheTimeLeftUntilItIsForced() throws IOException {
        start();
        putInDoubt(payment("order-16"));
        putInDoubt(payment("order-17"));
        now.addAndGet(2_000);
        browser.get(admin.consoleUrl().toString());
        awaitText("#doubts", "order-17");

        find("#doubts .not-happened").click();
        find("#resolve").click();
        awaitText("#confirm-error", "another 28s");
        assertThat(sources).isEmpty();

        find("#force").click();
        find("#resolve").click();
        until(() -> !find("#doubts").getText().contains("order-16"));
        assertThat(payment("order-16").send().text()).isEqualTo("secret 3");
        find("#doubts .not-happened").click();
        assertThat(find("#force").isSelected()).isFalse();
    }

    @Test
    void aCancelledKeyAndDurableWorkDoNotLookCompleted() throws IOException {
        start();
        StoredResponse.operation(semel).build().cancel(Call.of("order-16"));
        Step.Outside<String> charge = Step.outside("charge", Codec.string());
        DurableOperation<String, String> checkout = semel.durable("checkout", Codec.string(), Codec.string())
                .steps(charge)
                .harmless(ConnectException.class)
                .maxAttempts(1)
                .waitFor(Duration.ZERO)
                .build((cart, steps) -> steps.run(charge, attempt -> {
                    throw cart.equals("unreachable") ? new ConnectException() : new IOException();
                }));
        checkout.tryRun(Call.of("order-17"), "unreachable");
        checkout.tryRun(Call.of("order-18"), "reset");
        browser.get(admin.consoleUrl().toString());
        awaitText("#doubts", "order-18");

        searchById(StoredResponse.OPERATION, "order-16");
        assertThat(find("#found").getText())
                .contains("cancelled", "It never ran")
                .doesNotContain("stored result");
        searchById("checkout", "order-17");
        assertThat(find("#found").getText()).contains("parked", "semel keys", "ConnectException");
        find("#doubts .not-happened").click();
        assertThat(find("#consequence").getText()).contains("without a retry");
    }

    private void searchById(String operation, String key) {
        find("#key").clear();
        find("#key")
                .sendKeys(
                        semel.records()
                                .find(operation, Call.of(key))
                                .orElseThrow()
                                .id(),
                        Keys.ENTER);
        awaitText("#found", key);
    }

    @Test
    void aKeyMadeOfHtmlShowsAsText() throws IOException {
        start();
        String key = "<img/src=x/onerror=document.title='ran'><b>bold</b>";
        putInDoubt(payment(key));
        now.incrementAndGet();
        Call reversed = Call.of("abc" + (char) 0x202e + "def").reference("<i>path</i>");
        semel.operation("mail", Codec.<byte[]>of(bytes -> bytes, bytes -> bytes))
                .build()
                .tryRun(reversed, attempt -> {
                    throw new IOException("<u>cause</u>");
                });

        browser.get(admin.consoleUrl().toString());
        awaitText("#doubts", key);
        assertThat(find("#doubts").getText()).contains("abc\\u{202e}def", "<i>path</i>");
        find("#doubts .not-happened").click();
        assertThat(find("#confirm-key").getText()).isEqualTo(key);
        assertThat(find("#settle-warning").isDisplayed()).isTrue();
        find("#force").click();
        find("#resolve").click();
        awaitText("#done", key);
        assertThat(browser.findElements(By.cssSelector("main img, dialog img, b, i, u")))
                .isEmpty();
    }

    @Test
    void onlyThePrintedAddressOpensAConsoleThatMadeItsOwnToken() throws IOException {
        start();
        putInDoubt(payment("order-17"));

        browser.get(admin.url().toString());
        awaitText("body", "needs its token");
        assertThat(find("body").getText()).doesNotContain("order-17");

        browser.get(admin.consoleUrl().toString());
        awaitText("#doubts", "order-17");
        assertThat(browser.getCurrentUrl()).isEqualTo(admin.url() + "/");
        browser.navigate().refresh();
        awaitText("#doubts", "order-17");
    }

    @Test
    void theConsoleAsksForItsTokenAndSaysWhenItCannotBeTrusted() throws IOException {
        start(Admin.builder("127.0.0.1", 0, TOKEN), settings -> {});
        String id = putInDoubt(payment("k"));

        browser.get(admin.consoleUrl().toString());
        awaitText("body", "needs its token");
        find("#token").sendKeys("wrong", Keys.ENTER);
        awaitText("body", "That is not the token");
        find("#token").sendKeys(TOKEN, Keys.ENTER);
        awaitText("#doubts", "POST /pay");

        find("#doubts .not-happened").click();
        semel.records().forceNotHappened(id, "a colleague");
        putInDoubt(payment("k"));
        find("#resolve").click();
        awaitText("#confirm-error", "a later attempt");

        store.disconnect();
        find("#resolve").click();
        awaitText("#health", "Store unavailable");
        admin.close();
        awaitText("#health", "No contact");
    }
}
