package dev.semel.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Records;
import dev.semel.Semel;
import dev.semel.servlet.FormNotice;
import dev.semel.servlet.FormSettings;
import dev.semel.shop.bank.Bank;
import dev.semel.spring.FilterCustomizer;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.jdbc.core.JdbcTemplate;

/** The whole shop on a free loopback port. */
final class RunningShop implements AutoCloseable {
    /** What a new shop has of each coffee. */
    static final int BAGS = 1000;

    private final ConfigurableApplicationContext context;

    /** Every checkout waits here until the count is reached. */
    volatile CountDownLatch checkouts = new CountDownLatch(0);

    /** How far ahead the clock of form tokens is. */
    volatile Duration formAge = Duration.ZERO;

    /** Whether each checkout starts a session, as a sign-in or a flash message would. */
    volatile boolean startsSessions;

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

    Records records() {
        return context.getBean(Semel.class).records();
    }

    List<Order> orders() {
        return context.getBean(Orders.class).latest();
    }

    void clear() {
        formAge = Duration.ZERO;
        startsSessions = false;
        bank().loseResponses(false);
        bank().declineCards(false);
        awaitCheckouts();
        context.getBean(JdbcTemplate.class).batchUpdate("DELETE FROM orders", "DELETE FROM bank_charges");
        setStock(BAGS);
    }

    void setStock(int bags) {
        context.getBean(JdbcTemplate.class).update("UPDATE stock SET bags = ?", bags);
    }

    int bagsOf(Product product) {
        return context.getBean(Stock.class).bagsOf(product);
    }

    void awaitCheckouts() {
        until(() -> orders().stream().noneMatch(Order::awaitsPayment));
    }

    /** Checks that there are this many orders, each paid by exactly one charge and taken from the shelf once. */
    void assertPaidOrders(int count) {
        awaitCheckouts();
        assertThat(orders()).hasSize(count);
        assertThat(Stream.of(Product.values())
                        .mapToInt(product -> BAGS - bagsOf(product))
                        .sum())
                .as("bags taken")
                .isEqualTo(orders().stream().mapToInt(Order::quantity).sum());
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
            if (startsSessions) {
                ((HttpServletRequest) request).getSession();
            }
            chain.doFilter(request, response);
        });
        turnstile.addUrlPatterns("/checkout");
        turnstile.setOrder(Ordered.HIGHEST_PRECEDENCE);
        beans.registerSingleton("turnstile", turnstile);
        beans.registerSingleton("formClock", (FilterCustomizer) filter -> {
            FormSettings forms =
                    FormSettings.defaults().clock(() -> Instant.now().plus(formAge));
            filter.forms(beans.getBeanProvider(FormNotice.Renderer.class).stream()
                    .findAny()
                    .map(forms::notices)
                    .orElse(forms));
        });
    }
}
