package dev.semel.spring.internal.boot;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code semel.*} properties. Each is described in {@code spring-configuration-metadata.json}, which a test keeps in
 * step. A name that is not here is refused, since a misspelt one would leave a path unprotected.
 */
@ConfigurationProperties(prefix = "semel", ignoreUnknownFields = false)
record SemelProperties(
        @DefaultValue("jdbc") StoreKind store,
        @DefaultValue("default") String namespace,

        @DefaultValue("30s") Duration lease,

        @DefaultValue("24h") Duration retention,

        @DefaultValue("3s") Duration storeTimeout,

        @DefaultValue("5s") Duration sweepInterval,

        @DefaultValue("65536") int maxInFlight,
        @DefaultValue("false") boolean allowKeyChange,
        @DefaultValue("false") boolean allowLoss,
        @DefaultValue("false") boolean assumeDurable,
        @DefaultValue Jdbc jdbc,
        @DefaultValue Redis redis,
        @DefaultValue Http http,
        @DefaultValue Forms forms,
        @DefaultValue Id id,
        @DefaultValue Outbox outbox) {

    enum StoreKind {
        JDBC,
        REDIS,
        MEMORY
    }

    enum PathGuarantee {
        LEASED,
        TRANSACTIONAL,
        NONE
    }

    enum Layout {
        CLASSIC,
        JAVASCRIPT,
        TWITTER,
        DISCORD
    }

    record Jdbc(
            @Nullable String dataSource,
            @DefaultValue("semel_") String tablePrefix,
            @DefaultValue("true") boolean createSchema) {}

    record Redis(
            @Nullable String url,
            @Nullable String keyPrefix,
            @Nullable Integer waitForReplicas,
            @Nullable Boolean allowEviction) {}

    record Http(
            @DefaultValue("true") boolean enabled,
            @DefaultValue("true") boolean problemResponses,
            @Nullable Integer filterOrder,
            @DefaultValue("Idempotency-Key") String keyHeader,
            @Nullable List<String> credentialHeaders,
            @Nullable List<String> credentialCookies,
            @DefaultValue("false") boolean requireKey,

            @DefaultValue("0s") Duration waitFor,

            @DefaultValue("true") boolean statusRoute,
            @DefaultValue("10MB") DataSize maxRequestSize,
            @DefaultValue("8MB") DataSize maxResponseSize,
            @Nullable List<Integer> declinedStatuses,
            @Nullable List<Integer> doubtfulStatuses,
            @DefaultValue List<PathRule> paths) {

        boolean hasForms() {
            return paths.stream().anyMatch(PathRule::form);
        }
    }

    record PathRule(
            @Nullable String pattern,
            @DefaultValue("leased") PathGuarantee guarantee,
            @DefaultValue("false") boolean form,
            @Nullable Boolean requireKey,
            @Nullable Duration waitFor,
            @Nullable Duration retention,
            @Nullable DataSize maxRequestSize,
            @Nullable String resolver,

            @DefaultValue("30s") Duration settle,

            @Nullable Duration rerunWithin) {}

    record Forms(
            @DefaultValue List<String> secrets,

            @DefaultValue("12h") Duration lifetime,

            @DefaultValue("_csrf") Set<String> ignoredFields,
            @DefaultValue("true") boolean keepInHistory) {}

    record Outbox(
            @DefaultValue("false") boolean enabled,
            @DefaultValue("true") boolean relay,
            @Nullable String clusterId) {}

    record Id(
            @DefaultValue("classic") Layout layout,
            @Nullable Instant epoch,
            @DefaultValue("0") int dataCentre,
            @DefaultValue("1") int slots) {}
}
