package dev.semel.servlet.internal.form;

import dev.semel.Call;
import dev.semel.http.internal.caller.IdentifiedCall;
import org.jspecify.annotations.Nullable;

/** The user that a token is bound to: a principal or an anonymous visitor, within a tenant if there is one. */
record FormUser(String identity, @Nullable String tenant) {

    static FormUser principal(String name, @Nullable String tenant) {
        return new FormUser("user " + name, tenant);
    }

    static FormUser visitor(String cookie, @Nullable String tenant) {
        return new FormUser("visitor " + cookie, tenant);
    }

    /** Returns the name that a token's signature covers. It is unique to this user. */
    String name() {
        return tenant == null ? identity : "tenant " + tenant.length() + " " + tenant + " " + identity;
    }

    Call call(String key) {
        Call call = Call.of(key).caller("form of " + identity);
        return IdentifiedCall.of(tenant == null ? call.withoutTenant() : call.tenant(tenant))
                .call();
    }
}
