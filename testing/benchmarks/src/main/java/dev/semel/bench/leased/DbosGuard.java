package dev.semel.bench.leased;

import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.context.WorkflowOptions;
import dev.dbos.transact.workflow.Workflow;
import dev.semel.bench.Workload;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;

/** The least that DBOS can do: a workflow without steps, called directly, with the key as its id. */
final class DbosGuard implements Guard {
    private final EmptyPayments work = new EmptyPayments();
    private final DBOS dbos;
    private final Payments payments;

    public interface Payments {
        String pay();
    }

    public static final class EmptyPayments implements Payments {
        private final AtomicLong runs = new AtomicLong();

        @Override
        @Workflow
        public String pay() {
            runs.incrementAndGet();
            return Workload.RESULT;
        }
    }

    DbosGuard(DataSource pool) {
        dbos = new DBOS(DBOSConfig.defaults("bench").withDataSource(pool).withUseListenNotify(false));
        payments = dbos.registerProxy(Payments.class, work);
        dbos.launch();
    }

    /** DBOS does not say whether it ran the work, so this is exact only for a lone caller. */
    @Override
    public boolean isFirst(String key) {
        long before = work.runs.get();
        try (var unused = new WorkflowOptions(key).setContext()) {
            return Workload.RESULT.equals(payments.pay()) && work.runs.get() > before;
        }
    }

    @Override
    public void close() {
        dbos.close();
    }
}
