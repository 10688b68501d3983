package dev.semel.cli.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConfigTest extends ConfigFixture {
    private static final String REST = "Every other request";

    @Test
    void theExampleMeansWhatItSays() throws IOException {
        Run run = check(Files.readString(EXAMPLE));

        assertThat(under("Route PATCH,POST /payments/**", run))
                .contains(
                        "header Idempotency-Key, required; key space: shared",
                        "credential Authorization, X-Auth-Token; else Cookie",
                        "query, API-Version, body without /sentAt, /items/*/traceId",
                        "duplicates wait 5s",
                        "for 3d",
                        "doubtful  408, 499-500, 502-504, 512-599",
                        "ask http://127.0.0.1:3000/payment-outcomes");
        assertThat(under("Route /accounts/*/api-keys", run)).contains("no body, for 24h", "optional");
        assertThat(under("Route /uploads/**", run)).contains(":3001", "within 5m", "up to 16777216 bytes");
        assertThat(under("Route /webhooks/stripe (webhook)", run))
                .contains(
                        "/id in the body, required",
                        "for 7d",
                        "declined  300-407, 409-498",
                        "credential none; else none");
        assertThat(under("Route /webhooks/github", run)).contains("header X-GitHub-Delivery");
        assertThat(directory.toFile().list()).containsExactly("semel.yaml");
    }

    @Test
    void ordinaryWaysToSaveAFileReadTheSame() throws IOException {
        String clean = Files.readString(EXAMPLE);
        String windows = "\ufeff" + clean.replace("\n", "\r\n");
        Run expected = check(clean);

        assertThat(List.of(
                        windows.getBytes(UTF_8),
                        windows.getBytes(UTF_16LE),
                        windows.getBytes(UTF_16BE),
                        clean.replace('\n', '\r').getBytes(UTF_8),
                        clean.replace("\n", "  \n\n").getBytes(UTF_8),
                        clean.strip().getBytes(UTF_8),
                        ("---\n" + clean + "---\n").getBytes(UTF_8),
                        ("# Zoë's\n" + clean).getBytes(ISO_8859_1),
                        clean.replace("[POST, PATCH]", "post, patch")
                                .replace("true", "Yes")
                                .replace("16MiB", "'16 mib'")
                                .getBytes(UTF_8)))
                .allSatisfy(variant -> assertThat(check(variant).lines()).isEqualTo(expected.lines()));
    }

    @Test
    void theRemainingSettingsReachTheGateway() {
        Run run = check(UPSTREAM + """
                client-timeout: 1s
                keep-alive: 2s
                drain-timeout: 3s
                max-connections: 4
                buffer-budget: 50MB
                caller-header: X-User
                routes:
                  - path: /a
                    caller-header: none
                    fallback-credential-headers: []
                    key-space: orders
                    preserve-host: false
                    compare-query: false
                    compare-body: false
                    decline-with-retry-after: false
                    max-response-size: 1KiB
                    on-doubt: rerun
                    settle: 1500ms
                """);

        assertThat(under("Listener", run))
                .contains("4 connections, 50000000 bytes", "client 1s, keep-alive 2s, drain 3s");
        assertThat(under(REST, run)).contains("caller    header X-User");
        assertThat(under("Route /a", run))
                .contains("every header, except", "space: orders", "its own Host", "method, path\n", "up to 1024 bytes")
                .contains("rerun; settles in 1500ms")
                .doesNotContain("Retry-After");
    }

    @Test
    void aFlagBeatsAVariableWhichBeatsTheFileButARoutesOwnValueStays() {
        variables.put("SEMEL_RETENTION", "2h");
        variables.put("SEMEL_WAIT", "2s");
        Run run = check(UPSTREAM + """
                retention: 1h
                wait: 1s
                settle: 1s
                require-key: true
                credential-headers: [A]
                routes:
                  - path: /inherits
                  - {path: /own, retention: 9h, require-key: true}
                  - {path: /hook, preset: webhook}
                """, "--retention=3h", "--require-key=false", "--credential-headers=B,C");

        assertThat(List.of(under(REST, run), under("Route /inherits", run)))
                .allSatisfy(route -> assertThat(route)
                        .contains("for 3h", "wait 2s", "settles in 1s", "optional", "credential B, C;"));
        assertThat(under("Route /own", run)).contains("for 9h", "wait 2s", "required");
        assertThat(under("Route /hook", run)).contains("for 7d");
    }

    @Test
    void aFlagForThePolicyOrTheResolverOverrulesBothInTheFile() {
        assertThat(under(REST, check(UPSTREAM + "resolver: http://127.0.0.1:2", "--on-doubt=hold")))
                .contains("in doubt  hold;");
        assertThat(under(REST, check(UPSTREAM + "on-doubt: rerun", "--resolver=http://127.0.0.1:2")))
                .contains("in doubt  ask");
    }

    @Test
    void aFlagForThePolicyOrTheResolverOverrulesTheOthersVariable() {
        variables.put("SEMEL_RESOLVER", "http://127.0.0.1:2");
        assertThat(under(REST, check(UPSTREAM, "--on-doubt", "hold"))).contains("in doubt  hold;");
        assertThat(under(REST, check(UPSTREAM, "--on-doubt", "ask"))).contains("in doubt  ask");
        variables.put("SEMEL_ON_DOUBT", "hold");
        assertThat(under(REST, check(UPSTREAM, "--resolver=http://127.0.0.1:3")))
                .contains("ask http://127.0.0.1:3");
    }

    @Test
    void aVariableForASettingWithoutAFlagIsNotIgnored() {
        variables.put("SEMEL_STORE_BODY", "false");
        assertThat(check(UPSTREAM).usageError()).contains("SEMEL_STORE_BODY has no effect");
    }

    @Test
    void credentialCookiesCanBeDeclaredAtTheTopForARouteAndByFlag() {
        String file = UPSTREAM + "credential-cookies: [sid]\nroutes: [{path: /a, credential-cookies: [shop, cart]}]";

        assertThat(check(UPSTREAM).out()).contains("every header and cookie, except those that change between tries");
        assertThat(check(file).out()).contains("X-API-Key, cookie shop, cookie cart;", "X-API-Key, cookie sid;");
        assertThat(check(file, "--credential-cookies=a,b").out())
                .contains("cookie a, cookie b;")
                .doesNotContain("cookie sid");
        assertThat(check(UPSTREAM + "credential-cookies: sid=secret").err())
                .contains("line 2: credential-cookies", "name alone")
                .doesNotContain("secret");
    }

    @Test
    void credentialHeadersThatAnInheritedCallerHeaderWouldSwitchOffAreRefused() {
        assertThat(check(UPSTREAM + "caller-header: X-Tenant\nroutes: [{path: /a, credential-headers: A}]")
                        .usageError())
                .contains("line 3: credential-headers: The inherited caller-header");
    }

    @Test
    void aRouteCanSwapTheKeyHeaderAndTheCallerHeader() {
        Run run = check(
                UPSTREAM + "caller-header: A\nkey-header: B\nroutes: [{path: /a, caller-header: B, key-header: A}]");
        assertThat(under("Route /a", run)).contains("key       header A", "caller    header B");
    }

    @Test
    void aStatusThatJoinsOneListLeavesTheInheritedOther() {
        Run run = check(UPSTREAM + "routes: [{path: /a, doubtful-statuses: 5xx, retention: 1h, preset: webhook}]");

        assertThat(under("Route /a", run))
                .contains("declined  300-407, 409-498;", "doubtful  408, 499-999\n", "for 1h");
    }

    @Test
    void aValueMeansWhatItsSettingSays() {
        assertThat(check(UPSTREAM + "namespace: no").lines().get(0)).endsWith("namespace no");
        assertThat(check(UPSTREAM + "namespace: 0123").lines().get(0)).endsWith("namespace 0123");
        assertThat(under(REST, check(UPSTREAM + "require-key: no"))).contains("optional");
    }

    @Test
    void anchorsShareSettings() {
        Run run = check(UPSTREAM + """
                x-strict: &strict {require-key: true, wait: &timeout 4s}
                routes:
                  - {path: /a, wait: 1s, <<: *strict}
                  - {path: /b, settle: *timeout}
                """);

        assertThat(under("Route /a", run)).contains("required", "wait 1s");
        assertThat(under("Route /b", run)).contains("settles in 4s");
    }

    @Test
    void aFileMayBeEmptyOrHaveNoRoutes() {
        assertThat(check("# Nothing yet\n", "--upstream=http://127.0.0.1:1").lines())
                .isEqualTo(check(UPSTREAM + "routes:\n").lines());
    }

    @Test
    void anErrorIsJsonIfTheLogsAre() {
        Run run = check(UPSTREAM + "log-format: json\nlease: 1ms");

        assertThat(run.exit()).isEqualTo(2);
        assertThat(Run.parse(run.err()).get("message").asText()).contains("line 3: lease:");
    }
}
