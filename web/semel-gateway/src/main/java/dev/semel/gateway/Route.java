package dev.semel.gateway;

import dev.semel.Call;
import dev.semel.http.internal.Admission;
import dev.semel.http.internal.IdentifiedCall;
import dev.semel.http.internal.Identity;
import dev.semel.http.internal.Recorder;
import dev.semel.http.internal.Redirects;
import dev.semel.http.internal.Request;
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
        Identity identity,
        Recorder recorder,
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
                new Identity(plan.rules()),
                new Recorder(plan.rules()),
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
