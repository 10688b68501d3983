package dev.semel.gateway.internal.request;

import dev.semel.Call;
import dev.semel.gateway.internal.ThrottledWarnings;
import dev.semel.gateway.internal.config.GatewayConfig;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.config.ServerUrl;
import dev.semel.gateway.internal.config.SettingTable;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.gateway.internal.transport.UpstreamPool;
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
        EventLoop loop,
        ThrottledWarnings warnings,
        RouteConfig plan,
        Admission admission,
        CallerIdentifier identity,
        ResponseRecorder recorder,
        Redirects redirects,
        RequestRewriter forwarding,
        UpstreamPool upstream,
        UpstreamPool unprotected,
        @Nullable RemoteResolver resolver) {

    static Route of(
            EventLoop loop,
            GatewayConfig settings,
            ThrottledWarnings warnings,
            RouteConfig plan,
            Function<UpstreamPool.Pool, UpstreamPool> pools) {
        ServerUrl resolver = plan.find(SettingTable.RESOLVER);
        ServerUrl upstream = plan.get(SettingTable.UPSTREAM);
        Duration connectTimeout = plan.connectTimeout();
        return new Route(
                loop,
                warnings,
                plan,
                new Admission(plan.rules()),
                new CallerIdentifier(plan.rules()),
                new ResponseRecorder(plan.rules()),
                new Redirects(plan.rules()),
                new RequestRewriter(plan, settings.scheme()),
                pools.apply(new UpstreamPool.Pool(upstream, connectTimeout, true)),
                pools.apply(new UpstreamPool.Pool(upstream, connectTimeout, false)),
                resolver == null
                        ? null
                        : new RemoteResolver(
                                loop,
                                pools.apply(new UpstreamPool.Pool(resolver, connectTimeout, false)),
                                resolver,
                                plan,
                                warnings));
    }

    /** The call that this key names, for the sender of this request at this path. */
    IdentifiedCall call(String key, String path, Request request) {
        return identity.identify(Call.of(key), plan.keySpace().nameAt(path), request);
    }
}
