package dev.semel.http;

import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.recording.StatusRules;
import dev.semel.http.internal.setting.HiddenCharacters;
import dev.semel.http.internal.setting.JsonPointer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The settings of the HTTP rules: where the key is, who is calling, and what each status means. Immutable. */
public final class HttpRules {
    private static final int MIB = 1024 * 1024;
    private static final List<String> DEFAULT_CREDENTIAL_HEADERS = List.of("Authorization", "X-API-Key");

    private final Builder settings;
    private final Set<Integer> doubtfulStatuses;

    private HttpRules(Builder builder) {
        settings = builder.copy();
        doubtfulStatuses = IntStream.rangeClosed(200, 999)
                .filter(status -> builder.doubtfulStatuses.contains(status)
                        || (StatusRules.isAmbiguous(status) && !builder.declinedStatuses.contains(status)))
                .boxed()
                .collect(Collectors.toUnmodifiableSet());
    }

    /** The rules with every setting at its default. */
    public static HttpRules defaults() {
        return builder().build();
    }

    /** Starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Starts from these rules. */
    public Builder toBuilder() {
        return settings.copy();
    }

    /** See {@link Builder#keyHeader}. */
    public String keyHeader() {
        return settings.keyHeader;
    }

    /** See {@link Builder#requireKey}. */
    public boolean requiresKey() {
        return settings.requiresKey;
    }

    /** See {@link Builder#callerHeader}. */
    public Optional<String> callerHeader() {
        return Optional.ofNullable(settings.callerHeader);
    }

    /**
     * Whether a caller header, credential headers or credential cookies were named. If not, every header and cookie
     * counts, except those that are known to change between tries.
     */
    public boolean declaresCredential() {
        return settings.callerHeader != null
                || settings.credentialHeaders != null
                || settings.credentialCookies != null;
    }

    /** See {@link Builder#credentialHeaders}. If none were named, {@code Authorization} and {@code X-API-Key}. */
    public List<String> credentialHeaders() {
        return Objects.requireNonNullElse(settings.credentialHeaders, DEFAULT_CREDENTIAL_HEADERS);
    }

    /** See {@link Builder#credentialCookies}. Empty if that was not called. */
    public Optional<List<String>> credentialCookies() {
        return Optional.ofNullable(settings.credentialCookies);
    }

    /** See {@link Builder#fallbackCredentialHeaders}. */
    public List<String> fallbackCredentialHeaders() {
        return settings.fallbackCredentialHeaders;
    }

    /** See {@link Builder#fingerprintHeaders}. */
    public List<String> fingerprintHeaders() {
        return settings.fingerprintHeaders;
    }

    /** See {@link Builder#ignoredMembers}. */
    public List<String> ignoredMembers() {
        return settings.ignoredMembers;
    }

    /** See {@link Builder#compareQuery}. */
    public boolean comparesQuery() {
        return settings.comparesQuery;
    }

    /** See {@link Builder#compareBody}. */
    public boolean comparesBody() {
        return settings.comparesBody;
    }

    /** See {@link Builder#storeBody}. */
    public boolean storesBody() {
        return settings.storesBody;
    }

    /** See {@link Builder#declinedStatuses}. */
    public Set<Integer> declinedStatuses() {
        return settings.declinedStatuses;
    }

    /** See {@link Builder#doubtfulStatuses}. It has those that are doubtful without being listed, too. */
    public Set<Integer> doubtfulStatuses() {
        return doubtfulStatuses;
    }

    /** See {@link Builder#declineWithRetryAfter}. */
    public boolean declinesWithRetryAfter() {
        return settings.declinesWithRetryAfter;
    }

    /** See {@link Builder#maxRequestBytes}. */
    public int maxRequestBytes() {
        return settings.maxRequestBytes;
    }

    /** See {@link Builder#maxResponseBytes}. */
    public int maxResponseBytes() {
        return settings.maxResponseBytes;
    }

    /** Collects the settings. Each method throws {@link IllegalArgumentException} for a value that cannot work. */
    public static final class Builder {
        private String keyHeader = "Idempotency-Key";
        private boolean requiresKey;
        private @Nullable String callerHeader;
        private @Nullable List<String> credentialHeaders;
        private @Nullable List<String> credentialCookies;
        private List<String> fallbackCredentialHeaders = List.of("Cookie");
        private List<String> fingerprintHeaders = List.of();
        private List<String> ignoredMembers = List.of();
        private boolean comparesQuery = true;
        private boolean comparesBody = true;
        private boolean storesBody = true;
        private Set<Integer> declinedStatuses = Set.of(401, 403, 425, 429);
        private Set<Integer> doubtfulStatuses = Set.of(502, 503, 504);
        private boolean declinesWithRetryAfter = true;
        private int maxRequestBytes = 10 * MIB;
        private int maxResponseBytes = 8 * MIB;

        private Builder() {}

        /** The header that carries the key. The default is {@code Idempotency-Key}. */
        public Builder keyHeader(String name) {
            keyHeader = headerName("key header", name);
            return this;
        }

        /** Whether a POST or PATCH without a key is refused. By default it passes through. */
        public Builder requireKey(boolean required) {
            requiresKey = required;
            return this;
        }

        /**
         * Gives each value of this header its own key space, in place of the credential check. Name a header that an
         * authenticating proxy in front sets, or {@code Authorization} where API keys are long-lived.
         */
        public Builder callerHeader(String name) {
            callerHeader = headerName("caller header", name);
            return this;
        }

        /** Undoes {@link #callerHeader}, so that credentials are checked. */
        public Builder noCallerHeader() {
            callerHeader = null;
            return this;
        }

        /**
         * Declares the headers by which the service knows its callers and their tenants. A record then answers any
         * request with the same values for these. By default it answers only a request with the same headers and
         * cookies, except those that are known to change between tries.
         */
        public Builder credentialHeaders(String... names) {
            credentialHeaders = headerNames("credential header", names);
            return this;
        }

        /**
         * Declares the cookies by which the service knows its callers, such as the session's. Case counts. No other
         * cookie is then compared, and of the headers only the {@link #credentialHeaders}, which are {@code
         * Authorization} and {@code X-API-Key} unless others are named.
         */
        public Builder credentialCookies(String... names) {
            if (!Arrays.stream(names).allMatch(Headers::isName)) {
                throw new IllegalArgumentException(
                        "A credential cookie must be a cookie's name alone, such as sid, with no equals sign or space");
            }
            credentialCookies = List.of(names);
            return this;
        }

        /** The credential of a request that has none of the declared headers and cookies: {@code Cookie} by default. */
        public Builder fallbackCredentialHeaders(String... names) {
            fallbackCredentialHeaders = headerNames("credential header", names);
            return this;
        }

        /** Headers that are part of the request, such as an API version: a retry must repeat them. None by default. */
        public Builder fingerprintHeaders(String... names) {
            fingerprintHeaders = headerNames("fingerprint header", names);
            return this;
        }

        /**
         * The members of a JSON body that a retry may change, add or drop, such as a client's timestamp.
         *
         * @param jsonPointers RFC 6901 pointers, in which a step of {@code *} stands for every member or element
         */
        public Builder ignoredMembers(String... jsonPointers) {
            Arrays.stream(jsonPointers).forEach(JsonPointer::parse);
            ignoredMembers = List.of(jsonPointers);
            return this;
        }

        /** Whether a retry must have the same query. It must by default. */
        public Builder compareQuery(boolean compares) {
            comparesQuery = compares;
            return this;
        }

        /** Whether a retry must have the same media type and body. It must by default. */
        public Builder compareBody(boolean compares) {
            comparesBody = compares;
            return this;
        }

        /**
         * False for responses that hold secrets: only the status and {@code Location} are stored, and retries get
         * {@code response-not-stored}.
         */
        public Builder storeBody(boolean stores) {
            storesBody = stores;
            return this;
        }

        /** The statuses that mean "declined, not done" and free the key: 401, 403, 425 and 429 by default. */
        public Builder declinedStatuses(int... statuses) {
            declinedStatuses = statusSet(statuses);
            return this;
        }

        /**
         * The statuses that put the key in doubt: 502, 503 and 504 by default. Unless they are declined, 408, 499 and
         * 512 to 599 always do, because servers and CDNs answer them while the handler may still be running.
         */
        public Builder doubtfulStatuses(int... statuses) {
            doubtfulStatuses = statusSet(statuses);
            return this;
        }

        /** Whether a 503 with {@code Retry-After} counts as declined, whatever the lists say. It does by default. */
        public Builder declineWithRetryAfter(boolean declines) {
            declinesWithRetryAfter = declines;
            return this;
        }

        /** The largest body of a request with a key: 10 MiB by default, at most 1 GiB. */
        public Builder maxRequestBytes(int bytes) {
            maxRequestBytes = limit("request", bytes, 1024);
            return this;
        }

        /** The largest response body that is stored: 8 MiB by default, at most 63 MiB. */
        public Builder maxResponseBytes(int bytes) {
            maxResponseBytes = limit("response", bytes, 63);
            return this;
        }

        /**
         * The rules.
         *
         * @throws IllegalArgumentException if two settings contradict each other
         */
        public HttpRules build() {
            if (!Collections.disjoint(declinedStatuses, doubtfulStatuses)) {
                throw new IllegalArgumentException("A status is either declined or doubtful, but both lists have "
                        + declinedStatuses.stream()
                                .filter(doubtfulStatuses::contains)
                                .sorted()
                                .toList());
            }
            if (keyHeader.equalsIgnoreCase(callerHeader)) {
                throw new IllegalArgumentException("The key header and the caller header must differ");
            }
            return new HttpRules(this);
        }

        private Builder copy() {
            Builder copy = new Builder();
            copy.keyHeader = keyHeader;
            copy.requiresKey = requiresKey;
            copy.callerHeader = callerHeader;
            copy.credentialHeaders = credentialHeaders;
            copy.credentialCookies = credentialCookies;
            copy.fallbackCredentialHeaders = fallbackCredentialHeaders;
            copy.fingerprintHeaders = fingerprintHeaders;
            copy.ignoredMembers = ignoredMembers;
            copy.comparesQuery = comparesQuery;
            copy.comparesBody = comparesBody;
            copy.storesBody = storesBody;
            copy.declinedStatuses = declinedStatuses;
            copy.doubtfulStatuses = doubtfulStatuses;
            copy.declinesWithRetryAfter = declinesWithRetryAfter;
            copy.maxRequestBytes = maxRequestBytes;
            copy.maxResponseBytes = maxResponseBytes;
            return copy;
        }

        private static List<String> headerNames(String setting, String... names) {
            return Arrays.stream(names).map(name -> headerName(setting, name)).toList();
        }

        /** The value is not quoted, because a common mistake is to give the whole header, secret and all. */
        private static String headerName(String setting, String name) {
            HiddenCharacters.refuse("The " + setting, name);
            if (!Headers.isName(name)) {
                throw new IllegalArgumentException(
                        "The " + setting + " must be a header's name alone, such as X-Name, with no colon or space");
            }
            return name;
        }

        private static Set<Integer> statusSet(int... statuses) {
            for (int status : statuses) {
                if (!StoredResponse.isFinalStatus(status)) {
                    throw new IllegalArgumentException("A status is 200 to 999, not " + status);
                }
            }
            return Arrays.stream(statuses).boxed().collect(Collectors.toUnmodifiableSet());
        }

        private static int limit(String what, int bytes, int maxMebibytes) {
            if (bytes < 0 || bytes > maxMebibytes * MIB) {
                throw new IllegalArgumentException(
                        "The " + what + " limit is 0 to " + maxMebibytes + " MiB, not " + bytes + " bytes");
            }
            return bytes;
        }
    }
}
