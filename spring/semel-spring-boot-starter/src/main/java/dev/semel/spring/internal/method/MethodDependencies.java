package dev.semel.spring.internal.method;

import dev.semel.Semel;
import dev.semel.spring.JsonCodecs;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * What annotated methods are defined on.
 *
 * @param dataSource the store's database, or null if it is not a SQL store
 * @param retention for methods that set none
 */
public record MethodDependencies(
        Semel semel,
        @Nullable DataSource dataSource,
        JsonCodecs codecs,
        ObservationRegistry observations,
        Duration retention) {}
