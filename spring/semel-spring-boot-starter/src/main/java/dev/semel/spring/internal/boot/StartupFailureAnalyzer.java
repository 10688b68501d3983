package dev.semel.spring.internal.boot;

import dev.semel.internal.Causes;
import dev.semel.spring.internal.declaration.DeclarationException;
import dev.semel.store.StoreException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.annotation.Order;

/** Reports Semel's start-up failures in a few lines, in place of a stack trace. */
@Order(0)
public final class StartupFailureAnalyzer implements FailureAnalyzer {

    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        for (Throwable cause : Causes.chain(failure).toList()) {
            if (cause instanceof StoreSetupException setup) {
                return new FailureAnalysis(setup.problem, setup.advice, cause);
            }
            if (cause instanceof DeclarationException) {
                return new FailureAnalysis(cause.getMessage(), "Correct that method's declaration.", cause);
            }
            if (cause instanceof StoreException) {
                return new FailureAnalysis(
                        "Semel cannot use its store. " + cause.getMessage(),
                        "Check the server, and the semel.jdbc or semel.redis properties."
                                + propertyHintsFor(String.valueOf(cause.getMessage())),
                        cause);
            }
            // Boot's own report would show each value, and one may be a password or a URL with one.
            if (cause instanceof UnboundConfigurationPropertiesException unbound
                    && unbound.getUnboundProperties().stream().anyMatch(StartupFailureAnalyzer::belongsToSemel)) {
                return new FailureAnalysis(
                        unbound.getUnboundProperties().stream()
                                .map(property -> property.getName() + " (" + property.getOrigin() + ")")
                                .collect(Collectors.joining(", ", "Semel does not know these properties: ", ".")),
                        "Correct their names, or take them out.",
                        cause);
            }
        }
        return null;
    }

    private static boolean belongsToSemel(ConfigurationProperty property) {
        return property.getName().toString().startsWith("semel.");
    }

    private static String propertyHintsFor(String refusal) {
        return Stream.of("allow-loss", "assume-durable")
                .filter(refusal::contains)
                .map(name -> " Here, " + name + " is semel." + name + "=true.")
                .collect(Collectors.joining());
    }
}
