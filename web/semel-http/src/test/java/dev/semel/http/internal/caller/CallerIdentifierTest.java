package dev.semel.http.internal.caller;

import static dev.semel.http.internal.Samples.headers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.http.HttpRules;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import dev.semel.store.MemoryStore;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CallerIdentifierTest {
    private HttpRules rules = HttpRules.defaults();
    private Caller caller = Caller.UNKNOWN;

    @Test
    void spellingsOfOneCredentialAreOneCaller() {
        assertThat(isReplayed(headers("Authorization", "Bearer t"), headers("authorization", " bearer  t ")))
                .isTrue();
        assertThat(isReplayed(headers("Cookie", "a=1; b=2"), headers("Cookie", "b=2", "Cookie", "a=1;")))
                .isTrue();
        assertThat(isReplayed(headers("Authorization", "", "Cookie", "a=1"), headers("Cookie", "a=1")))
                .isTrue();
    }

    @Test
    void anyOtherDifferenceIsAnotherCaller() {
        assertThat(isReplayed(headers("Authorization", "Bearer t"), headers("Authorization", "Bearer T")))
                .isFalse();
        assertThat(isReplayed(headers("Authorization", "Secret x"), headers("Authorization", "secret x")))
                .isFalse();
        assertThat(isReplayed(headers("Authorization", "t"), headers("X-API-Key", "t")))
                .isFalse();
        assertThat(isReplayed(headers("Authorization", "t"), headers("Authorization", "t", "X-API-Key", "k")))
                .isFalse();
        assertThat(isReplayed(headers("Cookie", "a=1; a=2"), headers("Cookie", "a=2; a=1")))
                .isFalse();
        assertThat(isReplayed(
                        headers("Authorization", "", "Cookie", "a=1"), headers("Authorization", "", "Cookie", "a=2")))
                .isFalse();
        assertThat(isReplayed(Headers.NONE, headers("Cookie", "a=1"))).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "X-Token",
                "Stripe-Account",
                "OpenAI-Organization",
                "X-Tenant-Id",
                "X-Client-Id",
                "X-Amz-Security-Token",
                "X-Forwarded-User",
                "X-Forwarded-Email",
                "X-Forwarded-Host",
                "X-Forwarded-Prefix",
                "X-Forwarded-Client-Cert",
                "X-Forwarded-Access-Token",
                "X-Amzn-Oidc-Identity",
                "X-Amzn-Oidc-Data",
                "X-Amzn-Mtls-Clientcert-Subject",
                "Cf-Access-Jwt-Assertion",
                "Cf-Access-Client-Id",
                "X-Ms-Client-Principal-Id",
                "X-Goog-Authenticated-User-Id",
                "X-Appengine-User-Id",
                "X-Auth-Request-User",
                "X-Consumer-Id",
                "X-Envoy-Downstream-Service-Cluster",
                "Fly-Src",
                "L5d-Client-Id",
                "Cloudfront-Viewer-Cert-Subject",
                "Sec-Token",
                "Content-Tenant",
                "Content-Profile",
                "Accept-Profile",
                "X-Stainless-User",
                "X-Tenant-Signature",
                "Proxy-Authorization",
                "X_Token"
            })
    void aHeaderThatMaySayWhoIsCallingCountsBesideASharedToken(String name) {
        Headers shared = headers("Authorization", "Bearer t");
        assertThat(isReplayed(shared.with(name, "a"), shared.with(name, "b"))).isFalse();
        assertThat(isReplayed(shared.with(name, "a"), shared)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Idempotency-Key",
                "Accept-Language",
                "Content-MD5",
                "Origin",
                "Sec-CH-UA-Platform",
                "Sec-Fetch-User",
                "Priority",
                "X-XSRF-TOKEN",
                "X-CSRFToken",
                "Baggage",
                "X-B3-SpanId",
                "X-Datadog-Parent-Id",
                "Sentry-Trace",
                "X-Correlation-ID",
                "Uber-Trace-Id",
                "X-Ms-Client-Request-Id",
                "X-Retry-Count",
                "X-Attempt",
                "Amz-Sdk-Request",
                "X-Stainless-Timeout",
                "X-Stripe-Client-Telemetry",
                "Postman-Token",
                "Date",
                "X-Timestamp",
                "Via",
                "X-Real-IP",
                "X-Forwarded-Port",
                "X-Original-Forwarded-For",
                "X-Envoy-Expected-Rq-Timeout-Ms",
                "CF-Connecting-IP",
                "CF-IPCountry",
                "True-Client-IP",
                "X-Amz-Cf-Id",
                "CloudFront-Viewer-Address",
                "X-Azure-Ref",
                "X-Cloud-Trace-Context",
                "X-Request-Start",
                "Total-Route-Time",
                "Fly-Client-IP",
                "Fly-Request-Id",
                "X-Vercel-Id",
                "X-Nf-Request-Id",
                "Fastly-Client-IP"
            })
    void aHeaderThatChangesBetweenTriesDoesNotCount(String name) {
        assertThat(isReplayed(headers(name, "1"), headers(name, "2"))).isTrue();
        assertThat(isReplayed(headers(name, "1"), Headers.NONE)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"DPoP", "Signature", "X-Signature", "X-Nonce", "CB-ACCESS-SIGN"})
    void aSignatureCountsUnlessThereIsAnotherCredential(String name) {
        for (Headers none : new Headers[] {Headers.NONE, headers("Api-Version", "3", "Cookie", "lang=en")}) {
            assertThat(isReplayed(none.with(name, "1"), none.with(name, "2"))).isFalse();
        }
        for (Headers other : new Headers[] {headers("X-Api-Key", "k"), headers("Cookie", "JSESSIONID=1")}) {
            assertThat(isReplayed(other.with(name, "1"), other.with(name, "2"))).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Signature       | keyId="%s",algorithm="rsa-sha256",signature="%s"
            Signature-Input | sig1=("@method");keyid="%s";created=%s
            """)
    void theSignerCountsBesideASharedToken(String name, String form) {
        Headers shared = headers("X-Api-Key", "k");
        Headers first = shared.with(name, form.formatted("ann", 1));
        assertThat(isReplayed(first, shared.with(name, form.formatted("ann", 2))))
                .isTrue();
        assertThat(isReplayed(first, shared.with(name, form.formatted("bob", 2))))
                .isFalse();
        assertThat(isReplayed(first, shared)).isFalse();
    }

    @Test
    void aProxysRenewedTokenDoesNotCountBesideTheSubjectThatItNames() {
        Headers ann = headers("X-Amzn-Oidc-Identity", "ann");
        assertThat(isReplayed(ann.with("X-Amzn-Oidc-Data", "1"), ann.with("X-Amzn-Oidc-Data", "2")))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"AWSELBAuthSessionCookie-0", "CF_Authorization", "_gateway_session", "_ga_session", "tenant"})
    void aCookieThatOnlyResemblesAnIncidentalOneCounts(String name) {
        assertThat(isReplayed(headers("Cookie", name + "=1"), headers("Cookie", name + "=2")))
                .isFalse();
    }

    @Test
    void ofWhereARequestWasSentOnlyTheHostsNameAndARemovedPrefixCount() {
        assertThat(isReplayed(
                        headers(
                                "Forwarded",
                                "for=192.0.2.1;host=\"acme.example:443\"",
                                "X-Original-URI",
                                "/acme/pay?a=1"),
                        headers(
                                "Forwarded",
                                "for=192.0.2.2;Host=acme.example, for=10.0.0.1",
                                "X-Original-URI",
                                "/acme/pay")))
                .isTrue();
        assertThat(isReplayed(headers("Forwarded", "host=acme.example"), headers("Forwarded", "host=globex.example")))
                .isFalse();
        assertThat(isReplayed(headers("X-Original-URI", "/acme/pay"), headers("X-Original-URI", "/globex/pay")))
                .isFalse();
        assertThat(isReplayed(
                        headers(Headers.AUTHORITY, "acme.localhost"), headers(Headers.AUTHORITY, "globex.localhost")))
                .isFalse();
    }

    @Test
    void onlyTheDeclaredCookiesCountAndTheyDoBesideAToken() {
        rules = HttpRules.builder().credentialCookies("sid").build();
        Headers token = headers("Authorization", "t");
        assertThat(isReplayed(headers("Cookie", "sid=1; seen=1", "X-Try", "1"), headers("Cookie", "seen=2; sid=1")))
                .isTrue();
        assertThat(isReplayed(token.with("Cookie", "sid=1"), token.with("Cookie", "sid=2")))
                .isFalse();
        assertThat(isReplayed(headers("Cookie", "sid=1"), token.with("Cookie", "sid=1")))
                .isFalse();
    }

    @Test
    void aFallbackWithoutCookiesLeavesThemOutButNoOtherHeader() {
        rules = HttpRules.builder().fallbackCredentialHeaders().build();
        assertThat(isReplayed(headers("Cookie", "a=1"), headers("Cookie", "a=2")))
                .isTrue();
        assertThat(isReplayed(headers("X-Token", "1"), headers("X-Token", "2"))).isFalse();
    }

    @Test
    void aPrincipalStandsForAuthorizationButNotForADeclaredTenant() {
        caller = Caller.of(null, "admin");
        rules = HttpRules.builder()
                .credentialHeaders("Authorization", "X-Tenant")
                .build();
        assertThat(isReplayed(headers("Authorization", "1", "X-Try", "1"), headers("Authorization", "2")))
                .isTrue();
        assertThat(isReplayed(headers("X-Tenant", "acme"), headers("X-Tenant", "globex")))
                .isFalse();
        rules = HttpRules.builder().callerHeader("X-Tenant").build();
        assertThat(isReplayed(headers("X-Tenant", "acme"), headers("X-Tenant", "globex")))
                .isFalse();
    }

    @Test
    void aDeclaredCallerIsComparedByNoHeader() {
        caller = Caller.of("acme/admin", "admin");
        assertThat(isReplayed(headers("X-Token", "1"), headers("X-Token", "2"))).isTrue();
    }

    @Test
    void anExplanationHasNamesAndTheSettingsButNoValues() {
        Headers headers =
                headers("X-Token", "secret", "Cookie", "sid=secret; c2VjcmV0secret==; secret; _ga=1", "Via", "p");

        assertThat(new CallerIdentifier(rules).explainRefusal(new Request("POST", "/", null, headers), caller))
                .contains("[x-token]", "[?, sid]", "credential-headers", "credential-cookies")
                .doesNotContain("secret");
    }

    /** If this fails, retries of the records that are already stored would be refused as credential-changed. */
    @Test
    void credentialsNeverChange() {
        Headers headers = headers("Host", "Shop.example:80", "Authorization", "Bearer t", "Cookie", "b=2; a=1");
        Request request = new Request("POST", "/", null, headers);

        assertThat(HexFormat.of()
                        .formatHex(CredentialRule.of(rules).read(request, false).digest()))
                .isEqualTo("857a62aca42bbcf729a2e33b33d84454cbceccdb182c16d88a94c12e22bbf8e5");
    }

    @Test
    void theCredentialHeadersCanBeChosen() {
        rules = HttpRules.builder()
                .credentialHeaders("X-Token")
                .fallbackCredentialHeaders()
                .build();
        assertThat(isReplayed(headers("X-Token", "a"), headers("X-Token", "b"))).isFalse();
        assertThat(isReplayed(headers("Authorization", "a", "Cookie", "a=1"), Headers.NONE))
                .isTrue();
    }

    @Test
    void aQuestionOnTheCallersBehalfCarriesOnlyWhatSaysWhoTheyAre() {
        CallerIdentifier identity =
                new CallerIdentifier(HttpRules.builder().callerHeader("X-User").build());
        Headers credentials = headers("authorization", "t", "X-User", "u", "Cookie", "c=1");
        assertThat(identity.credentials(credentials.with("X-Other", "private"))).isEqualTo(credentials);
    }

    private Call call(CallerIdentifier identity, Headers headers) {
        return identity.identify(Call.of("k"), new Request("POST", "/pay", null, headers), caller)
                .call();
    }

    private boolean isReplayed(Headers first, Headers second) {
        CallerIdentifier identity = new CallerIdentifier(rules);
        try (MemoryStore store = MemoryStore.create();
                Semel semel = Semel.builder(store).build()) {
            Operation<String> operation =
                    semel.operation("test", Codec.string()).build();
            operation.run(call(identity, first), attempt -> "first");
            return operation
                    .tryRun(call(identity, second), attempt -> "second")
                    .equals(new Outcome.Completed<>("first", true));
        }
    }
}
