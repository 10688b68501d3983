package dev.semel.spring.internal.boot;

import dev.semel.internal.Checks;
import dev.semel.spring.internal.durable.DurableMethods;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code semel.*} properties. An unknown name is refused, since a misspelt one could leave a path unprotected. The
 * build generates the metadata for IDEs from the defaults and the parameter tags, so write those as plain text.
 *
 * @param store Where records are kept: jdbc, redis, or memory, which is only for tests.
 * @param namespace Separates this application's keys and IDs from those of others in the same store.
 * @param lease How long after its node stops responding a leased call is in doubt.
 * @param retention How long completed records are kept, unless a method or path sets its own.
 * @param storeTimeout How long a call waits for one answer from the store before it is refused.
 * @param sweepInterval How often resolvers are asked about records in doubt, and expired records are purged.
 * @param maxInFlight How many leased calls there may be at once.
 * @param allowKeyChange Set for one start to accept a new CallContext or caller, after which retries of earlier calls
 *     run again.
 * @param allowLoss Whether to accept a store that can lose records, whose retries then run again.
 * @param assumeDurable Whether to assume that the store is durable when its server hides its settings.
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
        @DefaultValue Durable durable,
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

    /**
     * The {@code semel.durable.*} properties.
     *
     * @param threads How many durable calls this node works on at once in the background.
     * @param maxAttempts How many attempts in a row may finish no step before a durable call is parked.
     * @param backOff The pause after a failed attempt. It doubles with each further one.
     * @param maxBackOff The longest pause between two attempts.
     * @param maxInputSize The most that the stored arguments of one durable call may take, up to 16MB.
     */
    record Durable(
            @DefaultValue("8") int threads,
            @DefaultValue("20") int maxAttempts,
            @DefaultValue("1s") Duration backOff,
            @DefaultValue("10m") Duration maxBackOff,
            @DefaultValue("1MB") DataSize maxInputSize) {

        Durable {
            Checks.within("semel.durable.threads", threads, 1, 1_000);
            Checks.within("semel.durable.max-attempts", maxAttempts, 1, 1_000_000);
            Checks.within("semel.durable.back-off", backOff, Duration.ofMillis(1), Duration.ofDays(1));
            Checks.within("semel.durable.max-back-off", maxBackOff, backOff, Duration.ofDays(1));
            if (maxInputSize.toBytes() < 1 || maxInputSize.compareTo(DataSize.ofMegabytes(16)) > 0) {
                throw new IllegalArgumentException("semel.durable.max-input-size must be from 1B to 16MB");
            }
        }

        DurableMethods.Limits limits() {
            return new DurableMethods.Limits(maxAttempts, backOff, maxBackOff, (int) maxInputSize.toBytes());
        }
    }

    /**
     * The {@code semel.jdbc.*} properties.
     *
     * @param dataSource The name of the DataSource bean, if not the primary one.
     * @param tablePrefix The prefix of the names of Semel's tables.
     * @param createSchema Whether to create the tables if they are missing.
     */
    record Jdbc(
            @Nullable String dataSource,
            @DefaultValue("semel_") String tablePrefix,
            @DefaultValue("true") boolean createSchema) {}

    /**
     * The {@code semel.redis.*} properties.
     *
     * @param url The URL of a Redis only for Semel, in place of the application's connection settings.
     * @param keyPrefix The prefix of every Redis key. The default is "semel:".
     * @param waitForReplicas The fewest replicas that must acknowledge each write, even if fewer could be promoted.
     * @param allowEviction Set to true to accept a server that may evict records.
     */
    record Redis(
            @Nullable String url,
            @Nullable String keyPrefix,
            @Nullable Integer waitForReplicas,
            @Nullable Boolean allowEviction) {}

    /**
     * The {@code semel.http.*} properties.
     *
     * @param enabled Whether to install the filter, which also serves forms.
     * @param problemResponses Whether Semel's exceptions become problem responses in Spring MVC.
     * @param filterOrder The filter's order. It must be after Spring Security's, and is 10 after it by default.
     * @param keyHeader The header that carries the key.
     * @param credentialHeaders The headers by which the application knows its callers and tenants. By default all
     *     count, except those that are known to change between tries.
     * @param credentialCookies The cookies by which the application knows its callers. Then no others count, and only
     *     the credential headers, or else Authorization and X-API-Key.
     * @param requireKey Whether a POST or PATCH without a key is refused.
     * @param waitFor How long a duplicate request waits for the first one's response.
     * @param statusRoute Whether the filter answers GET /_semel/keys/{key} and POST /_semel/keys/{key}/cancel.
     * @param maxRequestSize The largest body of a protected request.
     * @param maxResponseSize The largest response body that is stored.
     * @param declinedStatuses The statuses that free the key, in place of 401, 403, 425 and 429.
     * @param doubtfulStatuses The statuses that put the key in doubt, in place of 502, 503 and 504.
     * @param paths Settings by path. The first pattern that fits a request wins.
     */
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

    /**
     * The {@code semel.forms.*} properties.
     *
     * @param secrets Secrets of 32 or more characters. The first signs tokens. Without any, one is kept in the store.
     * @param lifetime How long after it was shown a form can be submitted.
     * @param ignoredFields The fields that may differ between two submissions of one form.
     * @param keepInHistory Whether a page with a form may stay in the browser's cache. Back finds its used token either
     *     way.
     */
    record Forms(
            @DefaultValue List<String> secrets,
            @DefaultValue("12h") Duration lifetime,
            @DefaultValue("_csrf") Set<String> ignoredFields,
            @DefaultValue("true") boolean keepInHistory) {}

    /**
     * The {@code semel.outbox.*} properties.
     *
     * @param enabled Whether there is an outbox in the store's database.
     * @param relay Whether this node runs a relay from the outbox to the Publisher bean, or else to Kafka.
     * @param clusterId The ID of another broker cluster that the outbox may move to. Without it, a relay that finds
     *     another cluster stops.
     */
    record Outbox(
            @DefaultValue("false") boolean enabled,
            @DefaultValue("true") boolean relay,
            @Nullable String clusterId) {}

    /**
     * The {@code semel.id.*} properties.
     *
     * @param layout The bit layout of Snowflake IDs: classic, javascript, twitter or discord.
     * @param epoch The time from which IDs count. The default is the layout's own.
     * @param dataCentre The data centre in each ID.
     * @param slots How many worker slots this node leases.
     */
    record Id(
            @DefaultValue("classic") Layout layout,
            @Nullable Instant epoch,
            @DefaultValue("0") int dataCentre,
            @DefaultValue("1") int slots) {}
}
