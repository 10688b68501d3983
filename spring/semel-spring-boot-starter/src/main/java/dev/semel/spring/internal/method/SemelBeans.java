package dev.semel.spring.internal.method;

import dev.semel.Semel;
import dev.semel.spring.JsonCodecs;
import dev.semel.spring.internal.durable.DurableMethods;
import dev.semel.spring.internal.tenant.TenantDatabases;
import dev.semel.spring.internal.tenant.TenantSource;
import dev.semel.spring.internal.tenant.TenantTables;
import dev.semel.spring.internal.tx.StepTransactions;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The starter's beans that annotated methods and the filter are built from.
 *
 * @param retention the retention of methods that set none
 */
public record SemelBeans(
        Semel semel,
        TenantSource tenants,
        TenantDatabases databases,
        TenantTables tenantTables,
        StepTransactions stepTransactions,
        CallerBinder callers,
        DefinedMethods definedMethods,
        DurableMethods durableMethods,
        JsonCodecs codecs,
        ObservationRegistry observations,
        Duration retention) {

    /** Returns the store's database, or null if it is not a SQL store. */
    public @Nullable DataSource dataSource() {
        return databases.ofStore();
    }
}
