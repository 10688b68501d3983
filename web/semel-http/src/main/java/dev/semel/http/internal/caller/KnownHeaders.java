package dev.semel.http.internal.caller;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The headers and cookies that may change between the tries of one request. Any other may say who is calling.
 *
 * <p>Stored credentials are digests of the names that are not in this table. A new entry makes a retry with that header
 * differ from its record, so it needs a new scheme. Keep prefixes narrow, because proxies use similar names for
 * identity, as in {@code X-Forwarded-User}, {@code Cf-Access-Client-Id} and the cookie {@code AWSELBAuthSessionCookie}.
 */
public final class KnownHeaders {
    /** The headers that belong to the fingerprint, in its order. */
    public static final List<String> REQUEST_HEADERS = List.of("""
            content-disposition content-range if-match if-none-match if-unmodified-since soapaction x-amz-target
            x-http-method x-http-method-override x-method-override""".split("\\s+"));

    private static final NamePatterns HOSTS = new NamePatterns("""
            host x-forwarded-host x-original-host x-host x-envoy-original-host disguised-host
            """);

    private static final NamePatterns ORIGINAL_TARGETS = new NamePatterns("""
            x-original-uri x-original-url x-forwarded-uri x-forwarded-path x-rewrite-url x-replaced-path
            x-envoy-original-path x-waws-unencoded-url
            """);

    private static final NamePatterns INCIDENTAL = new NamePatterns("""
            # Keys
            idempotency-key x-idempotency-key
            semel-downstream-key semel_downstream-key semel-downstream_key semel_downstream_key
            # Transport
            connection keep-alive proxy-connection te trailer transfer-encoding upgrade http2-settings expect
            max-forwards early-data alt-used priority x-http2-*
            # Negotiation and content
            accept accept-encoding accept-language accept-* prefer range if-range if-modified-since
            content-type content-length content-* digest repr-digest want-digest want-content-digest want-repr-digest
            x-amz-content-sha256 x-ms-content-sha256 x-amz-checksum-* cache-control pragma
            # Browsers
            user-agent origin referer sec-* sec-fetch-user sec-fetch-mode sec-fetch-site sec-fetch-dest dnt purpose
            upgrade-insecure-requests x-requested-with x-client-data save-data downlink ect rtt dpr device-memory
            viewport-width
            # CSRF tokens
            *csrf-token *csrftoken *csrf *xsrf-token *xsrftoken requestverificationtoken __requestverificationtoken
            # Tracing
            traceparent tracestate baggage b3 x-b3-* uberctx-* ot-tracer-* ot-baggage-* x-ot-span-context x-datadog-*
            sentry-trace newrelic x-newrelic-* x-instana-* x-dynatrace* x-dtpc x-dtc x-dtreferer singularityheader
            sw8 sw8-* eagleeye-* pinpoint-* grpc-trace-bin x-honeycomb-trace x-trace x-cloud-trace-context
            request-context correlation-context ms-cv *-traceparent *-tracestate
            # Request IDs
            x-request-id *request-id *requestid *request_id *correlation-id *correlationid *trace-id *traceid *trace_id
            *span-id *spanid x-unique-id x-tt-logid postman-token
            # Retry counters, deadlines and SDK telemetry
            retry x-retry retry-* x-retry-* x-retries *-retried *retry-count *retrycount *attempt *attempts
            *attempt-count *attempt-number *-retry-num *-retry-reason
            *request-timeout *request-deadline x-timeout x-deadline grpc-timeout
            x-stainless-* x-stripe-client-telemetry x-stripe-client-user-agent amz-sdk-* x-amz-user-agent
            x-goog-api-client x-goog-gcs-idempotency-token x-ms-useragent x-ms-return-client-request-id x-fern-*
            x-cloudtasks-task* x-appengine-task*
            # Dates
            date x-date x-amz-date x-ms-date x-sdk-date x-acs-date *timestamp *request-time *request-date x-sent-at
            # Proxies
            via cdn-loop x-forwarded-for x-forwarded-proto x-forwarded-protocol x-forwarded-port x-forwarded-scheme
            x-forwarded-ssl x-forwarded-server x-forwarded-by x-forwarded-method x-forwarded-http-version
            x-forwarded-proto-version x-forwarded-tlsversion *-forwarded-for x-original-method x-original-proto
            x-original-for x-scheme x-url-scheme front-end-https x-real-ip x-real-port x-remote-ip x-remote-addr
            x-remote-port x-client-port x-originating-ip *-real-ip *client-ip *-connecting-ip x-nginx-proxy
            x-request-start x-queue-start x-varnish x-timer surrogate-capability
            # Envoy, Istio and Linkerd
            x-envoy-external-address x-envoy-internal x-envoy-expected-rq-timeout-ms x-envoy-decorator-operation
            x-envoy-peer-metadata x-envoy-peer-metadata-id x-envoy-downstream-service-node x-envoy-original-dst-host
            x-envoy-retry-* x-envoy-retriable-* x-envoy-max-retries x-envoy-is-timeout-retry x-envoy-upstream-*
            x-envoy-hedge-* x-envoy-force-trace x-envoy-ip-tags l5d-ctx-* l5d-dst-* l5d-reqid
            # Cloudflare
            cf-ray cf-visitor cf-ew-via cf-connecting-* cf-pseudo-ipv4 cf-ip* cf-region cf-region-code cf-metro-code
            cf-postal-code cf-timezone cf-device-type cf-bot-score cf-verified-bot cf-threat-score cf-ja3-hash cf-ja4
            cf-warp-tag-id
            # AWS
            x-amz-cf-id x-amzn-tls-* cloudfront-viewer-* cloudfront-is-* cloudfront-forwarded-proto
            # Azure and Google
            x-azure-ref x-azure-clientip x-azure-socketip x-azure-requestchain* x-azure-ja4-fingerprint x-arr-log-id
            x-arr-ssl x-appservice-proto x-appengine-city* x-appengine-country x-appengine-region x-appengine-user-ip
            x-appengine-https x-appengine-request-log-id x-appengine-timeout-ms x-client-geo-* function-execution-id
            # Heroku, Fly, Vercel, Netlify, Render and Railway
            connect-time total-route-time x-heroku-queue-* x-heroku-dynos-in-use
            fly-forwarded-* fly-region fly-dispatch-start fly-replay-src fly-prefer-region fly-force-instance-id
            x-vercel-id x-vercel-ip-* x-vercel-proxied-for x-vercel-ja3-digest x-vercel-ja4-digest
            x-vercel-deployment-url x-vercel-proxy-signature x-vercel-proxy-signature-ts
            x-nf-client-connection-ip x-nf-geo rndr-id render-proxy-ttl x-railway-edge
            # Fastly, Akamai and Alibaba
            fastly-ff fastly-ssl fastly-client fastly-temp-xff fastly-orig-accept-encoding
            akamai-origin-hop akamai-grn x-akamai-edgescape x-akamai-config-log-detail ali-swift-*
            """);

    private static final NamePatterns SIGNATURES = new NamePatterns("""
            dpop *signature signature-input *-signature-256 *-signature-input sign *-sign x-hmac *nonce *nonce-str
            """);

    /** Tokens that a proxy renews, each with the header in which the proxy names its subject. */
    private static final Map<String, String> SUBJECT_HEADERS = Map.of(
            "x-amzn-oidc-data", "x-amzn-oidc-identity",
            "x-amzn-oidc-accesstoken", "x-amzn-oidc-identity",
            "x-goog-iap-jwt-assertion", "x-goog-authenticated-user-id");

    private static final NamePatterns INCIDENTAL_COOKIES = new NamePatterns("""
            # Analytics, advertising and consent
            _ga _ga_* _gid _gat _gat_* _gac_* _gcl_* _dc_gtm_* __utm* __gads __gpi _fbp _fbc _ttp _rdt_uuid _uetsid
            _uetvid _clck _clsk _hj* _hjsession_* _hjsessionuser_* _pk_* _ym_* hm_lvt_* hm_lpvt_* hmaccount
            ajs_anonymous_id amp_* *_mixpanel *_posthog __hstc __hssc __hssrc hubspotutk _dd_s dtcookie dtpc dtsa
            dtlatc rxvt rxvisitor ai_user ai_session s_cc s_sq optanonconsent optanonalertboxclosed cookieconsent
            __stripe_mid __stripe_sid
            # Balancers
            awsalb awsalbcors awsalbtg awsalbtgcors awsalbapp-* awselb awselbcors gclb gcilb arraffinity
            arraffinitysamesite applicationgatewayaffinity* aslbsa aslbsacors __cflb bigipserver* serverid servercorsid
            srvname srv_id route routeid ingresscookie heroku-session-affinity acw_tc
            # Bot filters
            __cf_bm _cfuvid __cfruid cf_clearance aws-waf-token ak_bmsc bm_sv bm_sz bm_mi _abck incap_ses_*
            visid_incap_* nlbi_* datadome _px2 _px3 _pxhd _pxvid
            # CSRF tokens
            *csrf-token *csrf_token *csrftoken *csrf *xsrf-token _xsrf .aspnetcore.antiforgery.*
            """);

    private static final Map<String, HeaderRole> WHOLE_NAMES = wholeNames();

    private KnownHeaders() {}

    private static Map<String, HeaderRole> wholeNames() {
        Map<String, HeaderRole> roles = new HashMap<>();
        INCIDENTAL.wholeNames().forEach(name -> roles.put(name, HeaderRole.INCIDENTAL));
        REQUEST_HEADERS.forEach(name -> roles.put(name, HeaderRole.REQUEST));
        HOSTS.wholeNames().forEach(name -> roles.put(name, HeaderRole.HOST));
        ORIGINAL_TARGETS.wholeNames().forEach(name -> roles.put(name, HeaderRole.ORIGINAL_TARGET));
        roles.put("forwarded", HeaderRole.FORWARDED);
        roles.put("cookie", HeaderRole.COOKIE);
        // With these a PostgREST client chooses its schema, which is often its tenant.
        roles.put("accept-profile", HeaderRole.IDENTITY);
        roles.put("content-profile", HeaderRole.IDENTITY);
        // Only so that the commonest credentials skip the search through the patterns.
        roles.put("authorization", HeaderRole.IDENTITY);
        roles.put("x-api-key", HeaderRole.IDENTITY);
        return roles;
    }

    /** Returns the role of the header with this name, which is in lower case. */
    static HeaderRole roleOf(String name) {
        HeaderRole role = WHOLE_NAMES.get(name);
        if (role != null) {
            return role;
        }
        if (INCIDENTAL.contains(name)) {
            return HeaderRole.INCIDENTAL;
        }
        return SIGNATURES.contains(name) ? HeaderRole.SIGNATURE : HeaderRole.IDENTITY;
    }

    /** Returns the header that names the subject of this header's token, or null unless a proxy renews that token. */
    static @Nullable String subjectHeaderOf(String name) {
        return SUBJECT_HEADERS.get(name);
    }

    /** Returns false for the headers that change between tries, and for those that only authenticate. */
    public static boolean mayBePartOfRequest(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        HeaderRole role = roleOf(lower);
        return role == HeaderRole.REQUEST
                || (role == HeaderRole.IDENTITY && !lower.endsWith("authorization") && subjectHeaderOf(lower) == null);
    }

    static boolean isIncidentalCookie(String name) {
        return INCIDENTAL_COOKIES.contains(name.toLowerCase(Locale.ROOT));
    }
}
