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

    /** Returns the rules with every setting at its default. */
    public static HttpRules defaults() {
        return builder().build();
    }

    /** Returns a builder that starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns a builder that starts from these rules. */
    public Builder toBuilder() {
        return settings.copy();
    }

    /** Returns the {@linkplain Builder#keyHeader header that carries the key}. */
    public String keyHeader() {
        return settings.keyHeader;
    }

    /** Returns whether a key is {@linkplain Builder#requireKey required}. */
    public boolean requiresKey() {
        return settings.requiresKey;
    }

    /** Returns the {@linkplain Builder#callerHeader header that names the caller}, if there is one. */
    public Optional<String> callerHeader() {
        return Optional.ofNullable(settings.callerHeader);
    }

    /**
     * Returns whether a caller header, credential headers or credential cookies were named. If not, every header and
     * cookie is compared, except those that are known to change between tries.
     */
    public boolean declaresCredential() {
        return settings.callerHeader != null
                || settings.credentialHeaders != null
                || settings.credentialCookies != null;
    }

    /** Returns the {@link Builder#credentialHeaders}, or else {@code Authorization} and {@code X-API-Key}. */
    public List<String> credentialHeaders() {
        return Objects.requireNonNullElse(settings.credentialHeaders, DEFAULT_CREDENTIAL_HEADERS);
    }

    /** Returns the {@link Builder#credentialCookies}, or empty if that method was not called. */
    public Optional<List<String>> credentialCookies() {
        return Optional.ofNullable(settings.credentialCookies);
    }

    /** Returns the {@link Builder#fallbackCredentialHeaders}. */
    public List<String> fallbackCredentialHeaders() {
        return settings.fallbackCredentialHeaders;
    }

    /** Returns the {@link Builder#fingerprintHeaders}. */
    public List<String> fingerprintHeaders() {
        return settings.fingerprintHeaders;
    }

    /** Returns the {@link Builder#ignoredMembers}. */
    public List<String> ignoredMembers() {
        return settings.ignoredMembers;
    }

    /** Returns whether the query is {@linkplain Builder#compareQuery compared}. */
    public boolean comparesQuery() {
        return settings.comparesQuery;
    }

    /** Returns whether the body is {@linkplain Builder#compareBody compared}. */
    public boolean comparesBody() {
        return settings.comparesBody;
    }

    /** Returns whether a response's body is {@linkplain Builder#storeBody stored}. */
    public boolean storesBody() {
        return settings.storesBody;
    }

    /** Returns the {@link Builder#declinedStatuses}. */
    public Set<Integer> declinedStatuses() {
        return settings.declinedStatuses;
    }

    /** Returns the {@link Builder#doubtfulStatuses}, including those that are doubtful without being listed. */
    public Set<Integer> doubtfulStatuses() {
        return doubtfulStatuses;
    }

    /** Returns whether a 503 with {@code Retry-After} is {@linkplain Builder#declineWithRetryAfter declined}. */
    public boolean declinesWithRetryAfter() {
        return settings.declinesWithRetryAfter;
    }

    /** Returns the {@linkplain Builder#maxRequestBytes limit for a request's body}. */
    public int maxRequestBytes() {
        return settings.maxRequestBytes;
    }

    /** Returns the {@linkplain Builder#maxResponseBytes limit for a stored response's body}. */
    public int maxResponseBytes() {
        return settings.maxResponseBytes;
    }

    /** Builds the rules. Each method throws {@link IllegalArgumentException} for an invalid value. */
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

        /** Sets the header that carries the key. The default is {@code Idempotency-Key}. */
        public Builder keyHeader(String name) {
            keyHeader = headerName("key header", name);
            return this;
        }

        /** Sets whether a POST or PATCH without a key is refused. By default it passes through. */
        public Builder requireKey(boolean required) {
            requiresKey = required;
            return this;
        }

        /**
         * Gives each value of this header its own keys, and turns the credential check off. Name a header that an
         * authenticating proxy sets, or {@code Authorization} if API keys are long-lived. By default there is none.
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
         * Declares the cookies by which the service identifies its callers, such as the session cookie. The names are
         * case-sensitive. No other cookie is then compared, and the only headers that are compared are the {@link
         * #credentialHeaders}: by default {@code Authorization} and {@code X-API-Key}.
         */
        public Builder credentialCookies(String... names) {
            if (!Arrays.stream(names).allMatch(Headers::isName)) {
                throw new IllegalArgumentException(
                        "A credential cookie must be a cookie's name alone, such as sid, with no equals sign or space");
            }
            credentialCookies = List.of(names);
            return this;
        }

        /** Sets what identifies a request with none of the declared headers and cookies: {@code Cookie} by default. */
        public Builder fallbackCredentialHeaders(String... names) {
            fallbackCredentialHeaders = headerNames("credential header", names);
            return this;
        }

        /** Sets headers that a retry must repeat, such as an API version. There are none by default. */
        public Builder fingerprintHeaders(String... names) {
            fingerprintHeaders = headerNames("fingerprint header", names);
            return this;
        }

        /**
         * Sets the members of a JSON body that a retry may change, add or drop, such as a timestamp. None by default.
         *
         * @param jsonPointers RFC 6901 pointers, in which a step of {@code *} stands for every member or element
         */
        public Builder ignoredMembers(String... jsonPointers) {
            Arrays.stream(jsonPointers).forEach(JsonPointer::parse);
            ignoredMembers = List.of(jsonPointers);
            return this;
        }

        /** Sets whether a retry must have the same query. It must by default. */
        public Builder compareQuery(boolean compares) {
            comparesQuery = compares;
            return this;
        }

        /** Sets whether a retry must have the same media type and body. It must by default. */
        public Builder compareBody(boolean compares) {
            comparesBody = compares;
            return this;
        }

        /**
         * Sets whether a response's body is stored. It is by default. Turn this off for responses that hold secrets:
         * then only the status and {@code Location} are stored, and retries get {@code response-not-stored}.
         */
        public Builder storeBody(boolean stores) {
            storesBody = stores;
            return this;
        }

        /** Sets the statuses that mean "declined, not done" and free the key: 401, 403, 425 and 429 by default. */
        public Builder declinedStatuses(int... statuses) {
            declinedStatuses = statusSet(statuses);
            return this;
        }

        /**
         * Sets the statuses that put the key in doubt: 502, 503 and 504 by default. Unless they are declined, 408, 499
         * and 512 to 599 always do, because servers and CDNs answer them while the handler may still be running.
         */
        public Builder doubtfulStatuses(int... statuses) {
            doubtfulStatuses = statusSet(statuses);
            return this;
        }

        /** Sets whether a 503 with {@code Retry-After} is declined, whatever the two lists say. It is by default. */
        public Builder declineWithRetryAfter(boolean declines) {
            declinesWithRetryAfter = declines;
            return this;
        }

        /** Sets the largest body of a request with a key: 10 MiB by default, at most 1 GiB. */
        public Builder maxRequestBytes(int bytes) {
            maxRequestBytes = limit("request", bytes, 1024);
            return this;
        }

        /** Sets the largest response body that is stored: 8 MiB by default, at most 63 MiB. */
        public Builder maxResponseBytes(int bytes) {
            maxResponseBytes = limit("response", bytes, 63);
            return this;
        }

        /**
         * Returns the rules.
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

        /** Checks a name. The error does not quote it, because users often give the whole header, with its secret. */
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
