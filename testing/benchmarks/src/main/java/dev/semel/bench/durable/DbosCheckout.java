package dev.semel.bench.durable;

import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.context.WorkflowOptions;
import dev.dbos.transact.workflow.Workflow;
import javax.sql.DataSource;

/** A DBOS workflow, called directly, with the key as its id. */
public final class DbosCheckout extends Checkout {
    private final DBOS dbos;
    private final Shop shop;

    public interface Shop {
        String checkOut(Cart cart);
    }

    public final class ThreeSteps implements Shop {
        @Override
        @Workflow
        public String checkOut(Cart cart) {
            String result = "";
            for (String name : STEPS) {
                result = dbos.runStep(() -> step(), name);
            }
            return result;
        }
    }

    DbosCheckout(DataSource pool) {
        dbos = new DBOS(DBOSConfig.defaults("bench").withDataSource(pool).withUseListenNotify(false));
        shop = dbos.registerProxy(Shop.class, new ThreeSteps());
        dbos.launch();
    }

    @Override
    String run(String key, Cart cart) {
        try (var unused = new WorkflowOptions(key).setContext()) {
            return shop.checkOut(cart);
        }
    }

    @Override
    public void close() {
        dbos.close();
    }
}
