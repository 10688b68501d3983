package dev.semel.shop;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The bags on the shelf. These writes are not safe to repeat, so they run in database steps. */
@Repository
class Stock {
    private final JdbcClient sql;

    Stock(JdbcClient sql) {
        this.sql = sql;
    }

    int bagsOf(Product product) {
        return sql.sql("SELECT bags FROM stock WHERE product = ?")
                .param(product.name())
                .query(int.class)
                .single();
    }

    /** False, with nothing taken, if there are too few. */
    boolean take(Order order) {
        return add(order.product(), -order.quantity());
    }

    void putBack(Order order) {
        add(order.product(), order.quantity());
    }

    private boolean add(Product product, int bags) {
        return sql.sql("UPDATE stock SET bags = bags + ? WHERE product = ? AND bags + ? >= 0")
                        .params(bags, product.name(), bags)
                        .update()
                == 1;
    }
}
