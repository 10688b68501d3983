package dev.semel.spring.internal.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Codec;
import dev.semel.Step;
import dev.semel.spring.Contexts;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.Idempotent;
import dev.semel.spring.JsonCodecs;
import dev.semel.spring.Runs;
import dev.semel.spring.internal.tx.TransactionalRules;
import dev.semel.spring.internal.tx.TransactionalTest;
import java.net.ConnectException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class StepsTest {
    @AutoClose
    private static final ConfigurableApplicationContext CONTEXT = Contexts.start(
            Contexts.withJdbc(),
            List.of("spring.datasource.url=" + Contexts.newH2()),
            Checkout.class,
            Stock.class,
            StepBeans.class);

    private final Checkout checkout = CONTEXT.getBean(Checkout.class);
    private final String key = Runs.newKey();

    static class StepBeans {
        @Bean
        Step.Database<Integer> reserve(JsonCodecs json) {
            return Step.database("reserve", json.of(Integer.class));
        }

        @Bean
        Step.Outside<String> charge() {
            return Step.outside("charge", Codec.string());
        }
    }

    static class Stock {
        private final JdbcTemplate jdbc;

        Stock(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
            jdbc.execute("CREATE TABLE reservation (id varchar(80))");
            jdbc.execute("CREATE TABLE purchase (id varchar(80), item varchar(80))");
        }

        @Transactional
        public int reserve(String id) {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    Runs.count(id + " seen "
                            + CompletableFuture.supplyAsync(() -> rows(id)).join());
                }
            });
            return jdbc.update("INSERT INTO reservation VALUES (?)", id);
        }

        @Transactional
        public void fail() {
            throw new IllegalStateException();
        }

        public int rows(String id) {
            return jdbc.queryForObject("SELECT count(*) FROM reservation WHERE id = ?", int.class, id);
        }
    }

    static class Checkout {
        @Autowired
        Stock stock;

        @Autowired
        Step.Database<Integer> reserve;

        @Autowired
        Step.Outside<String> charge;

        @Idempotent(
                name = "checkout",
                key = "#key",
                fingerprint = "''",
                steps = {"reserve", "charge"},
                harmless = ConnectException.class)
        public String run(String key, Runnable afterReserving, boolean bankIsUp) throws ConnectException {
            CurrentCall.run(reserve, connection -> {
                int reserved = stock.reserve(key);
                afterReserving.run();
                return reserved;
            });
            return CurrentCall.run(charge, attempt -> {
                if (!bankIsUp) {
                    throw new ConnectException();
                }
                assertThat(CurrentCall.attempt()).isSameAs(attempt);
                return "charge " + Runs.count(key);
            });
        }
    }

    @Test
    void resumesAtTheFirstUnfinishedStep() throws Exception {
        assertThatThrownBy(() -> checkout.run(key, () -> {}, false)).isInstanceOf(ConnectException.class);

        assertThat(List.of(checkout.run(key, () -> {}, true), checkout.run(key, () -> {}, true)))
                .containsOnly("charge 1");
        assertThat(rows()).isOne();
    }

    @Test
    void rollsJdbcTemplatesWritesBackWithTheirStep() {
        Runnable failure = () -> {
            throw new IllegalStateException("late");
        };
        assertThatThrownBy(() -> checkout.run(key, failure, true)).hasMessage("late");

        assertThat(rows()).isZero();
        assertThat(Runs.of(key + " seen 0") + Runs.of(key + " seen 1")).isZero();
        assertThat(TransactionSynchronizationManager.getResourceMap()).isEmpty();
    }

    @Test
    void failsAStepThatAJoinedMethodMarkedForRollback() {
        assertThatThrownBy(() -> checkout.run(key, () -> assertThatThrownBy(CONTEXT.getBean(Stock.class)::fail), true))
                .isInstanceOf(UnexpectedRollbackException.class);

        assertThat(rows()).isZero();
    }

    @Test
    void callsBackOnlyOnceTheStepHasCommitted() throws Exception {
        checkout.run(key, () -> {}, true);

        assertThat(List.of(Runs.of(key + " seen 0"), Runs.of(key + " seen 1"))).containsExactly(0, 1);
    }

    @Test
    void commitsAndRollsBackMyBatisWritesWithTheirStep() throws Exception {
        JdbcTemplate jdbc = CONTEXT.getBean(JdbcTemplate.class);
        TransactionalRules.Rows mapper = new TransactionalTest.WithMyBatis().rows(jdbc.getDataSource());
        Runnable failing = () -> {
            mapper.insert(key, "lost");
            throw new IllegalStateException("late");
        };
        assertThatThrownBy(() -> checkout.run(key, failing, true)).hasMessage("late");

        checkout.run(key, () -> mapper.insert(key, "kept"), true);

        assertThat(jdbc.queryForList("SELECT item FROM purchase WHERE id = ?", String.class, key))
                .containsExactly("kept");
    }

    @Test
    void failsAStepWhoseJpaFactoryIsNoBeanRatherThanLosingTheWrite() {
        LocalContainerEntityManagerFactoryBean factory =
                TransactionalTest.WithJpa.entities(CONTEXT.getBean(DataSource.class));
        factory.afterPropertiesSet();
        TransactionalRules.Rows entities = new TransactionalTest.WithJpa().rows(factory.getObject());
        TransactionTemplate transactions = new TransactionTemplate(new JpaTransactionManager(factory.getObject()));
        Runnable bare = () -> entities.insert(key, "tea");

        for (Runnable write : List.<Runnable>of(bare, () -> transactions.executeWithoutResult(status -> bare.run()))) {
            assertThatThrownBy(() -> checkout.run(key, write, true)).hasMessageContaining("ransaction");
        }

        assertThat(rows()).isZero();
        factory.destroy();
    }

    @Test
    void refusesAStepOutsideItsMethod() {
        Step.Outside<String> step = Step.outside("charge", Codec.string());

        assertThatThrownBy(() -> CurrentCall.run(step, attempt -> "charged")).hasMessageContaining("lists their beans");
    }

    private int rows() {
        return CONTEXT.getBean(Stock.class).rows(key);
    }
}
