package dev.semel.spring.internal.tenant;

import dev.semel.internal.DaemonThreads;
import dev.semel.store.Store;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates and purges Semel's tables in the tenants' own databases, where transactional records commit with the tenants'
 * writes. Each database is opened only briefly, so that many tenants do not need many threads and connections.
 */
public final class TenantTables implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(TenantTables.class);
    private static final int SWEEPS_PER_PURGE = 100;
    private static final int BATCH = 500;

    private final TenantDatabases databases;
    private final Function<DataSource, Store> stores;
    private final long intervalMillis;
    private @Nullable ScheduledExecutorService purger;

    /** @param stores opens a store, which checks its database and creates its tables */
    public TenantTables(TenantDatabases databases, Function<DataSource, Store> stores, Duration sweepInterval) {
        this.databases = databases;
        this.stores = stores;
        this.intervalMillis = sweepInterval.toMillis() * SWEEPS_PER_PURGE;
    }

    /** Makes each tenant's database ready for transactional records, and starts to purge them. */
    public synchronized void prepare() {
        if (purger != null || !databases.isOnePerTenant()) {
            return;
        }
        databases.ofTenants().forEach(database -> stores.apply(database).close());
        purger = Executors.newSingleThreadScheduledExecutor(DaemonThreads.numbered("semel-tenant-purge-"));
        purger.scheduleWithFixedDelay(this::purge, intervalMillis, intervalMillis, TimeUnit.MILLISECONDS);
    }

    private void purge() {
        for (DataSource database : databases.ofTenants()) {
            try (Store store = stores.apply(database)) {
                int deleted;
                do {
                    deleted = store.purge(BATCH).toCompletableFuture().get();
                } while (deleted == BATCH);
            } catch (InterruptedException closing) {
                Thread.currentThread().interrupt();
                return;
            } catch (Exception e) {
                log.warn("A tenant's expired records could not be purged, and will be tried again: {}", e.toString());
            }
        }
    }

    @Override
    public synchronized void close() {
        if (purger != null) {
            purger.shutdownNow();
        }
    }
}
