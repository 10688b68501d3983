package dev.semel.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.shop.bank.Bank;
import jakarta.servlet.Filter;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.awaitility.Awaitility;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.jdbc.core.JdbcTemplate;

/** The whole shop on a free loopback port. */
final class RunningShop implements AutoCloseable {
    private final ConfigurableApplicationContext context;

    /** Every checkout waits here until the count is reached. */
    volatile CountDownLatch checkouts = new CountDownLatch(0);

    RunningShop(String jdbcUrl) {
        SpringApplication application = new SpringApplication(Shop.class);
        application.addInitializers(starting -> addTurnstile(starting.getBeanFactory()));
        context =
                application.run("--server.port=0", "--spring.datasource.url=" + jdbcUrl, "--server.shutdown=immediate");
    }

    /** The URL in {@code application.yml}, for a file in this directory. */
    static String sqliteIn(Path directory) {
        return "jdbc:sqlite:" + directory.resolve("shop.db") + "?journal_mode=WAL&synchronous=FULL&busy_timeout=10000";
    }

    static void until(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(25))
                .atMost(Duration.ofSeconds(90))
                .until(condition);
    }

    URI url(String path) {
        return URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path);
    }

    Bank bank() {
        return context.getBean(Bank.class);
    }

    List<Order> orders() {
        return context.getBean(Orders.class).latest();
    }

    void clear() {
        bank().loseResponses(false);
        context.getBean(JdbcTemplate.class).batchUpdate("DELETE FROM orders", "DELETE FROM bank_charges");
    }

    /** Checks that there are this many orders, each paid by exactly one charge. */
    void assertPaidOrders(int count) {
        until(() -> orders().stream().noneMatch(Order::awaitsPayment));
        assertThat(orders()).hasSize(count);
        assertThat(bank().latestCharges())
                .containsExactlyInAnyOrderElementsOf(orders().stream()
                        .map(order -> new Bank.Charge(order.receipt(), "Order " + order.id(), order.cents()))
                        .toList());
    }

    @Override
    public void close() {
        context.close();
    }

    private void addTurnstile(ConfigurableListableBeanFactory beans) {
        FilterRegistrationBean<Filter> turnstile = new FilterRegistrationBean<>((request, response, chain) -> {
            CountDownLatch expected = checkouts;
            expected.countDown();
            until(() -> expected.getCount() == 0);
            chain.doFilter(request, response);
        });
        turnstile.addUrlPatterns("/checkout");
        turnstile.setOrder(Ordered.HIGHEST_PRECEDENCE);
        beans.registerSingleton("turnstile", turnstile);
    }
}
