package dev.semel.spring.internal.method;

import dev.semel.Call;
import dev.semel.CallContext;
import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.http.HttpRules;
import dev.semel.http.internal.caller.Caller;
import dev.semel.http.internal.caller.CallerIdentifier;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import dev.semel.internal.LogLimit;
import dev.semel.spring.internal.Libraries;
import dev.semel.spring.internal.context.CurrentRequest;
import dev.semel.spring.internal.context.FirstCaller;
import dev.semel.spring.internal.context.Principals;
import dev.semel.spring.internal.context.ResumedRecord;
import dev.semel.spring.internal.context.ThreadOrigin;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.tenant.TenantSource;
import java.security.Principal;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;

/** Adds the caller and the credential to a call of an annotated method. In a web request it uses the filter's rules. */
public final class CallerBinder {
    private static final Logger log = LoggerFactory.getLogger(CallerBinder.class);
    private static final Request NO_REQUEST = new Request("POST", "/", null, Headers.NONE);

    private final Semel semel;
    private final CallerIdentifier identity;
    private final TenantSource tenants;
    private final boolean secured;
    private final LogLimit refusalLogLimit = new LogLimit(5);

    public CallerBinder(Semel semel, TenantSource tenants, HttpRules rules, BeanFactory beans) {
        this.semel = semel;
        this.tenants = tenants;
        this.identity = new CallerIdentifier(rules);
        this.secured = Stream.of(
                        "springSecurityFilterChain",
                        "preAuthorizeAuthorizationMethodInterceptor",
                        "securedAuthorizationMethodInterceptor",
                        "jsr250AuthorizationMethodInterceptor",
                        "methodSecurityInterceptor")
                .anyMatch(beans::containsBean);
    }

    /**
     * Returns the call with its caller and credential.
     *
     * @param named what the method's {@code caller} expression gave, if it has one
     * @throws IllegalStateException if the call could be a retry of another caller's call
     */
    Call identify(Call call, @Nullable String named, MethodDeclaration method) {
        RecordInfo resumed = ResumedRecord.current();
        if (resumed != null && resumed.operation().equals(method.annotation().name())) {
            return resume(call, resumed, method);
        }
        FirstCaller first = FirstCaller.current();
        String declared = named == null ? declaredCaller(first) : named;
        if (declared != null) {
            return bind(call.caller(declared), NO_REQUEST, new Caller(declared, true), null);
        }
        if (resumed != null) {
            throw new IllegalStateException(method + " was not run: it is called while another method's record is"
                    + " resumed, and the first caller's name is not stored. Give it a caller expression");
        }
        if (first != null) {
            return inherit(call, first, method);
        }
        Principal principal = Principals.current();
        Request request = Libraries.SERVLETS ? CurrentRequest.head() : null;
        if (principal == null && request == null && secured && !ThreadOrigin.isMessageListener()) {
            throw new IllegalStateException(method + " was not run: this thread has no request and no principal, so"
                    + " the call would not find what a user's call has done. Give the method a caller, such as"
                    + " caller = \"#order.customerId\", or finish a user's call with CurrentCall.resume");
        }
        // A principal without a name must be refused, and not treated as an anonymous caller.
        String name = principal == null ? null : Objects.requireNonNullElse(principal.getName(), "");
        return bind(
                name == null ? call : call.caller(name),
                Objects.requireNonNullElse(request, NO_REQUEST),
                Caller.of(null, name),
                principal);
    }

    /** Logs what was compared, after a call without a {@code caller} expression was refused for its credential. */
    void explainRefusal(MethodDeclaration method) {
        Request request = Libraries.SERVLETS ? CurrentRequest.head() : null;
        if (request != null && refusalLogLimit.allows()) {
            Principal principal = Principals.current();
            CallContext context = tenants.context();
            Caller caller = Caller.of(
                    context == null ? null : context.caller(), principal == null ? null : principal.getName());
            log.warn(
                    "{} was refused as credential-changed. {} A method with a caller expression compares none.",
                    method,
                    identity.explainRefusal(request, caller));
        }
    }

    /** Returns the call as one of a tenant that its thread need not have. */
    Call inTenant(Call call, String tenant) {
        if (!tenants.hasTenantContext()) {
            throw new IllegalStateException("No call has a tenant, because no CallContext bean gives one. Name none");
        }
        return call.tenant(tenant);
    }

    private @Nullable String declaredCaller(@Nullable FirstCaller first) {
        CallContext context = tenants.context();
        if (first != null) {
            return first.declared();
        }
        return context == null ? null : context.caller();
    }

    /** A call from durable work belongs to that work's first caller, so that it has one key on every node. */
    private Call inherit(Call call, FirstCaller first, MethodDeclaration method) {
        String name = first.principal() == null ? null : first.principal().name();
        if (name == null && (first.inRequest() || secured)) {
            throw new IllegalStateException(
                    method + " was not run: it is called by durable work that has no principal,"
                            + " and a request's headers are not stored, so users would share keys. Give it a caller expression");
        }
        String tenant = first.principalTenant();
        return identity.bind(
                name == null ? call : call.caller(name),
                tenant == null ? NO_REQUEST : NO_REQUEST.ofTenant(tenant),
                Caller.of(null, name));
    }

    private Call bind(Call call, Request request, Caller caller, @Nullable Principal principal) {
        return identity.bind(
                call, tenants.forCredential(principal).map(request::ofTenant).orElse(request), caller);
    }

    private Call resume(Call call, RecordInfo record, MethodDeclaration method) {
        if (tenants.ofHibernate() != null) {
            throw new IllegalStateException(method + " was not resumed: Hibernate's CurrentTenantIdentifierResolver"
                    + " cannot restore the record's tenant. Add a CallContext bean");
        }
        // The record may have completed and expired since it was listed. The call must not then run as a new one.
        return call.resuming(semel.records()
                .find(record.id())
                .orElseThrow(() -> new IllegalStateException(
                        method + " was not resumed: record " + record.id() + " no longer exists")));
    }
}
