package dev.semel.gateway;

import dev.semel.Call;
import dev.semel.http.internal.admission.Admission;
import dev.semel.http.internal.caller.CallerIdentifier;
import dev.semel.http.internal.caller.IdentifiedCall;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.recording.Redirects;
import dev.semel.http.internal.recording.ResponseRecorder;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where one event loop sends the requests of one route, and by which rules. */
record Route(
        Loop loop,
        Settings settings,
        Warnings warnings,
        Plan plan,
        Admission admission,
        CallerIdentifier identity,
        ResponseRecorder recorder,
        Redirects redirects,
        Forwarding forwarding,
        Upstream upstream,
        Upstream unprotected,
        @Nullable RemoteResolver resolver) {

    static Route of(
            Loop loop, Settings settings, Warnings warnings, Plan plan, Function<Upstream.Pool, Upstream> pools) {
        Origin resolver = plan.resolver();
        Duration connectTimeout = plan.timing().connectTimeout();
        return new Route(
                loop,
                settings,
                warnings,
                plan,
                new Admission(plan.rules()),
                new CallerIdentifier(plan.rules()),
                new ResponseRecorder(plan.rules()),
                new Redirects(plan.rules()),
                new Forwarding(plan, settings.scheme()),
                pools.apply(new Upstream.Pool(plan.upstream(), connectTimeout, true)),
                pools.apply(new Upstream.Pool(plan.upstream(), connectTimeout, false)),
                resolver == null
                        ? null
                        : new RemoteResolver(
                                loop,
                                pools.apply(new Upstream.Pool(resolver, connectTimeout, false)),
                                resolver,
                                plan,
                                warnings));
    }

    Timing timing() {
        return plan.timing();
    }

    /** The call that this key names, for the sender of this request at this path. */
    IdentifiedCall call(String key, String path, Request request) {
        return identity.identify(Call.of(key), plan.keySpace().nameAt(path), request);
    }
}
