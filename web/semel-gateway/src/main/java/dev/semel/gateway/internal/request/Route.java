package dev.semel.gateway.internal.request;

import dev.semel.Call;
import dev.semel.gateway.internal.ThrottledWarnings;
import dev.semel.gateway.internal.config.RouteConfig;
import dev.semel.gateway.internal.transport.EventLoop;
import dev.semel.gateway.internal.transport.UpstreamPool;
import dev.semel.http.internal.admission.Admission;
import dev.semel.http.internal.caller.CallerIdentifier;
import dev.semel.http.internal.caller.IdentifiedCall;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.recording.Redirects;
import dev.semel.http.internal.recording.ResponseRecorder;
import org.jspecify.annotations.Nullable;

/** What one event loop needs to serve the requests of one route: its rules and its connections. */
record Route(
        EventLoop loop,
        ThrottledWarnings warnings,
        RouteConfig config,
        Admission admission,
        CallerIdentifier identifier,
        ResponseRecorder recorder,
        Redirects redirects,
        RequestRewriter rewriter,
        UpstreamPool protectedPool,
        UpstreamPool unprotectedPool,
        @Nullable RemoteResolver resolver) {

    /** Returns the call that this key names, for the sender of this request at this path. */
    IdentifiedCall call(String key, String path, Request request) {
        return identifier.identify(Call.of(key), config.keySpace().nameAt(path), request);
    }
}
