package dev.semel.spring.internal.web;

import static dev.semel.spring.Browser.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.spring.Browser;
import dev.semel.spring.Runs;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormsTest {
    private final Browser visitor = new Browser();
    private final String name = Runs.newKey();
    private final HttpResponse<String> page = visitor.get("/checkout");

    @Test
    void putsTheTokenBesideTheCsrfFieldOfProtectedFormsAlone() {
        assertThat(hidden(page, "checkout")).containsOnlyKeys("_csrf", "_semel");
        assertThat(hidden(page, "strict")).containsOnlyKeys("_csrf", "_semel");
        assertThat(hidden(page, "plain")).containsOnlyKeys("_semel");
        assertThat(hidden(page, "unprotected")).containsOnlyKeys("_csrf");
        assertThat(hidden(page, "search")).isEmpty();
        assertThat(hidden(page, "elsewhere")).isEmpty();
    }

    @Test
    void givesASecondSubmissionTheSameRedirectAlthoughItsCsrfValueDiffers() {
        Map<String, String> fields = hidden(page, "checkout");
        HttpResponse<String> first = submit("/checkout", fields, "2");
        String firstCsrf =
                fields.put("_csrf", hidden(visitor.get("/checkout"), "checkout").get("_csrf"));
        HttpResponse<String> second = submit("/checkout", fields, "2");

        assertThat(fields.get("_csrf")).isNotEqualTo(firstCsrf);
        assertThat(summary(first)).isEqualTo("303");
        assertThat(summary(second)).isEqualTo("303 replayed");
        assertThat(second.headers().firstValue("Location"))
                .isEqualTo(first.headers().firstValue("Location"));
        assertThat(Runs.of(name)).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "many"})
    void leavesTheTokenUsableAfterABindingError(String quantity) {
        Map<String, String> fields = hidden(page, "checkout");
        HttpResponse<String> shownAgain = submit("/checkout", fields, quantity);

        assertThat(hidden(shownAgain, "checkout")).containsEntry("_semel", fields.get("_semel"));
        assertThat(summary(submit("/checkout", fields, "1"))).isEqualTo("303");
        assertThat(Runs.of(name)).isOne();
    }

    @Test
    void leavesTheTokenUsableWhenBindingThrowsBeforeTheHandler() {
        Map<String, String> fields = hidden(page, "strict");

        assertThat(summary(submit("/checkout/strict", fields, "0"))).isEqualTo("400");
        assertThat(summary(submit("/checkout/strict", fields, "1"))).isEqualTo("303");
    }

    @Test
    void usesTheTokenUpWhenTheHandlerItselfAddsAnError() {
        Map<String, String> fields = hidden(page, "checkout");
        submit("/checkout", fields, "13");

        assertThat(summary(submit("/checkout", fields, "13"))).isEqualTo("200 replayed");
        assertThat(submit("/checkout", fields, "1").body()).containsIgnoringCase("already");
        assertThat(Runs.of(name)).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"tolerant", "forwarding"})
    void usesTheTokenUpWhenAHandlerGoesOnDespiteABindingError(String form) {
        Map<String, String> fields = hidden(page, form);
        submit("/checkout/" + form, fields, "0");

        assertThat(summary(submit("/checkout/" + form, fields, "0"))).endsWith("replayed");
        assertThat(Runs.of(name)).isOne();
    }

    @Test
    void letsBackShowALongPageWithItsUsedToken() {
        assertThat(page.body().indexOf("<form")).isGreaterThan(20_000);
        assertThat(page.headers().allValues("Cache-Control")).containsExactly("private, no-cache");
    }

    @Test
    void givesABrowserAnAddressAtWhichItFindsTheSameFormAgain() {
        Browser browser = new Browser();
        HttpResponse<String> redirect = browser.navigate("/checkout");
        assertThat(redirect.headers().firstValue("Cache-Control").orElseThrow()).contains("no-store");
        String address = "/checkout" + redirect.headers().firstValue("Location").orElseThrow();

        for (String expected : List.of("303", "303 replayed")) {
            HttpResponse<String> shown = browser.navigate(address);
            assertThat(shown.headers().allValues("Cache-Control")).containsExactly("private, no-cache");
            assertThat(shown.headers().allValues("X-Frame-Options")).containsExactly("DENY");
            assertThat(summary(browser.submit("/checkout", hidden(shown, "checkout"), "quantity=1&name=" + name)))
                    .isEqualTo(expected);
        }
    }

    private HttpResponse<String> submit(String path, Map<String, String> hidden, String quantity) {
        return visitor.submit(path, hidden, "name=" + name + "&quantity=" + quantity);
    }

    private static Map<String, String> hidden(HttpResponse<String> page, String form) {
        String html = page.body();
        int start = html.indexOf("<form id=\"" + form + "\"");
        assertThat(start).as(html).isPositive();
        return Pattern.compile("type=\"hidden\" name=\"(\\w+)\" value=\"([^\"]*)\"")
                .matcher(html.substring(start, html.indexOf("</form>", start)))
                .results()
                .collect(Collectors.toMap(field -> field.group(1), field -> field.group(2)));
    }
}
