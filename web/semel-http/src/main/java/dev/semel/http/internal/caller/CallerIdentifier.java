package dev.semel.http.internal.caller;

import dev.semel.Call;
import dev.semel.http.HttpRules;
import dev.semel.http.internal.message.Digest;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Decides who is calling, for the gateway, the filter and an annotated method in a web request. It fails closed: until
 * the user has declared how callers are known, a record answers only a request with the same headers and cookies.
 * Thread-safe.
 */
public final class CallerIdentifier {
    private final HttpRules rules;
    private final CredentialRule rule;

    public CallerIdentifier(HttpRules rules) {
        this.rules = rules;
        this.rule = CredentialRule.of(rules);
    }

    /** Binds the call to the request's credential. Its key and its caller stay as they are. */
    public Call bind(Call call, Request request, Caller caller) {
        String tenant = request.headers().first(Headers.TENANT);
        byte[] credential = caller.declared()
                ? (tenant == null ? null : new Digest().text(tenant).finish())
                : rule.read(request, caller.name() != null).digest();
        return credential == null ? call : call.credential(credential);
    }

    /**
     * Returns the call of a request to the gateway: in its caller's own key space, or else bound to its credential.
     *
     * @param keySpace the name of a separate set of keys, or the empty string for the default set
     * @throws ProblemException if there is a caller header and the request does not have exactly one value for it
     */
    public IdentifiedCall identify(Call call, String keySpace, Request request) {
        String space = keySpace.isEmpty() ? "" : hexDigest(keySpace) + "/";
        Optional<String> callerHeader = rules.callerHeader();
        if (callerHeader.isPresent()) {
            String caller = space + caller(callerHeader.get(), request.headers());
            return new IdentifiedCall(call.caller(caller), caller, () -> call.caller(caller));
        }
        return boundToCredential(call, space, request);
    }

    private IdentifiedCall boundToCredential(Call call, String caller, Request request) {
        Call placed = caller.isEmpty() ? call : call.caller(caller);
        return new IdentifiedCall(
                bind(placed, request, Caller.UNKNOWN),
                caller,
                () -> placed.credential(CredentialV1.of(request.headers(), rules)));
    }

    /**
     * Returns the call of a request to the filter. Each caller with a name has separate keys.
     *
     * @throws ProblemException if the caller has no name, there is a caller header, and it does not have exactly one
     *     value
     */
    public IdentifiedCall identify(Call call, Request request, Caller caller) {
        if (caller.name() == null) {
            return rules.callerHeader().isPresent()
                    ? identify(call, "", request)
                    : boundToCredential(call, "anonymous", request);
        }
        String name = "user " + caller.name();
        Call named = call.caller(name);
        return new IdentifiedCall(bind(named, request, caller), name, () -> named);
    }

    /** Returns whether the request names a caller or holds a credential. */
    public boolean knows(Request request) {
        return rules.callerHeader()
                .map(name -> CredentialV1.values(name, request.headers()).size() == 1)
                .orElseGet(() -> {
                    Credential credential = rule.read(request, false);
                    return rule.declared() ? !credential.isEmpty() : credential.hasMoreThanHost();
                });
    }

    /** Returns a value that is equal for two identifiers if they identify callers in the same way. */
    public Object settings() {
        return List.of(rule, rules.callerHeader());
    }

    /**
     * Returns the fields that say who is calling, for a request to the resolver on the caller's behalf. That request
     * has its own {@code Host}, so the caller's is sent as {@code X-Forwarded-Host}.
     */
    public Headers credentials(Headers headers) {
        Headers passed = headers.endToEnd().except(name -> !isPassedOn(name.toLowerCase(Locale.ROOT)));
        String host = passed.first("Host");
        return host == null || passed.first("X-Forwarded-Host") != null
                ? passed.without("Host")
                : passed.without("Host").with("X-Forwarded-Host", host);
    }

    /** Explains a {@code credential-changed} for the log: which names were compared, and how to compare fewer. */
    public String explainRefusal(Request request, Caller caller) {
        Credential credential = caller.declared() ? new Credential() : rule.read(request, caller.name() != null);
        String compared = "The first request with this key had other headers or cookies. This one was compared by the"
                + " headers " + credential.names(false) + " and the cookies " + credential.names(true) + ".";
        return compared
                + (rule.declared()
                        ? " The settings credential-headers and credential-cookies choose them."
                        : " If one of them changes between tries, name only those that say who is calling in"
                                + " credential-headers or credential-cookies.");
    }

    private boolean isPassedOn(String name) {
        if (rule.declared()) {
            return (name.equals("cookie") && rules.credentialCookies().isPresent())
                    || rule.headers().contains(name)
                    || rules.credentialHeaders().stream().anyMatch(name::equalsIgnoreCase)
                    || rules.fallbackCredentialHeaders().stream().anyMatch(name::equalsIgnoreCase);
        }
        return switch (rule.roleOf(name)) {
            case IDENTITY, COOKIE, HOST, FORWARDED, ORIGINAL_TARGET -> !name.equalsIgnoreCase(rules.keyHeader());
            case INCIDENTAL, SIGNATURE, REQUEST -> false;
        };
    }

    /** Returns a digest of the caller header's value, because the value may be a secret. */
    private static String caller(String name, Headers headers) {
        Collection<String> values = CredentialV1.values(name, headers);
        if (values.size() != 1) {
            throw Problem.KEY_INVALID.refusal("A request with a key needs exactly one " + name
                    + " header, which says whose key it is. This one has " + values.size() + ".");
        }
        return hexDigest(values.iterator().next());
    }

    private static String hexDigest(String text) {
        return HexFormat.of().formatHex(new Digest().text(text).finish());
    }
}
