package dev.semel.gateway;

import dev.semel.Operation;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.Admission;
import dev.semel.http.internal.Identity;
import dev.semel.http.internal.Recorder;
import io.vertx.core.http.HttpClientAgent;
import org.jspecify.annotations.Nullable;

/** Where one event loop sends requests, and by which rules. */
record Route(
        Loop loop,
        Settings settings,
        Operation<StoredResponse> operation,
        Admission admission,
        Identity identity,
        Recorder recorder,
        Forwarding forwarding,
        Upstream upstream,
        @Nullable RemoteResolver resolver) {

    static Route of(Loop loop, HttpClientAgent client, Settings settings, Operation<StoredResponse> operation) {
        Origin resolver = settings.resolver();
        return new Route(
                loop,
                settings,
                operation,
                new Admission(settings.rules()),
                new Identity(settings.rules()),
                new Recorder(settings.rules()),
                new Forwarding(settings.upstream(), settings.preserveHost()),
                new Upstream(loop, client, settings.upstream(), settings.connectTimeout()),
                resolver == null ? null : new RemoteResolver(loop, client, resolver, settings));
    }
}
