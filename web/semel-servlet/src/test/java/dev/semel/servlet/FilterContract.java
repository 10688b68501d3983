package dev.semel.servlet;

import dev.semel.Doubt;
import dev.semel.http.HttpRules;
import dev.semel.testing.http.Deployment;
import dev.semel.testing.http.Handler;
import dev.semel.testing.http.HttpContract;
import dev.semel.testing.http.ReceivedRequest;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Setup;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The HTTP conformance suite, with the filter in a container. */
abstract class FilterContract extends HttpContract {
    private final Container container;

    FilterContract(Container container) {
        this.container = container;
    }

    @Override
    protected Deployment deploy(Setup setup, Handler handler) {
        IdempotencyFilter filter = IdempotencyFilter.builder(setup.semel())
                .rules(HttpRules.builder()
                        .keyHeader(setup.keyHeader())
                        .requireKey(setup.requiresKey())
                        .maxRequestBytes(setup.maxRequestBytes())
                        .maxResponseBytes(setup.maxResponseBytes())
                        .build())
                .defaults(Protection.leased()
                        .waitFor(setup.duplicateWait())
                        .whenInDoubt(setup.reruns() ? Doubt.rerun() : Doubt.hold()))
                .build();
        return Deployment.at(container.deploy(filter, (request, response) -> {
            Reply reply = handler.handle(arrival(request));
            response.setStatus(reply.status());
            reply.headers().forEach(header -> response.addHeader(header.getKey(), header.getValue()));
            response.setContentLength(reply.body().length);
            response.getOutputStream().write(reply.body());
            response.flushBuffer();
        }));
    }

    private static ReceivedRequest arrival(HttpServletRequest request) throws IOException {
        Map<String, List<String>> headers = new LinkedHashMap<>();
        Collections.list(request.getHeaderNames())
                .forEach(name -> headers.put(name, Collections.list(request.getHeaders(name))));
        String query = request.getQueryString() == null ? "" : "?" + request.getQueryString();
        return ReceivedRequest.of(
                request.getMethod(),
                request.getRequestURI() + query,
                headers,
                request.getInputStream().readAllBytes());
    }
}
