package dev.semel.spring.internal.method;

import dev.semel.LeasedOperationBuilder;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import java.util.Set;

/** Declares a method's harmless exceptions, and refuses those that are known not to be. */
final class Harmless {
    /** What HTTP clients throw both when they could not connect and when no answer came. */
    private static final Set<String> ALSO_FOR_TIMEOUTS = Set.of(
            "feign.FeignException",
            "feign.RetryableException",
            "jakarta.ws.rs.ProcessingException",
            "org.springframework.web.client.ResourceAccessException",
            "org.springframework.web.client.RestClientException",
            "org.springframework.web.reactive.function.client.WebClientException",
            "org.springframework.web.reactive.function.client.WebClientRequestException");

    private Harmless() {}

    static void declare(MethodDeclaration declaration, LeasedOperationBuilder<?, ?> operation) {
        for (Class<? extends Throwable> type : declaration.annotation().harmless()) {
            if (ALSO_FOR_TIMEOUTS.contains(type.getName())) {
                throw declaration.refusal(
                        "calls " + type.getSimpleName() + " harmless, but it also stands for a timeout,"
                                + " after which a retry would repeat the effect. If nothing comes before the request, name"
                                + " ConnectException, which counts inside Spring's wrappers, or give harmlessWhen");
            }
            operation.harmless(type);
        }
    }
}
