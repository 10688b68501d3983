package dev.semel.spring.internal.tx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.semel.CommitUnknownException;
import dev.semel.InProgressException;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import dev.semel.spring.TransactionalOutbox;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import dev.semel.testkit.Relay;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.aop.Advisor;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;

/** A method that begins its transaction, which Semel commits together with the record. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class NewTransactionRules {
    private final Server server;
    private Database database;
    private Relay relay;
    private ConfigurableApplicationContext context;
    private JdbcTemplate jdbc;
    private Orders orders;
    private String key;

    NewTransactionRules(Server server) {
        this.server = server;
    }

    @EnableTransactionManagement(order = 0, proxyTargetClass = true)
    static class Audit {
        /** Runs inside the transaction. It writes before the call, and refuses one result after it. */
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static Advisor audit(ObjectProvider<JdbcTemplate> jdbc) {
            NameMatchMethodPointcutAdvisor advisor = new NameMatchMethodPointcutAdvisor((MethodInterceptor) call -> {
                jdbc.getObject().update("INSERT INTO ledger VALUES (?)", "audit of " + call.getArguments()[0]);
                Object result = call.proceed();
                if ("forbidden".equals(result)) {
                    throw new SecurityException();
                }
                return result;
            });
            advisor.setMappedName("audited");
            advisor.setOrder(1);
            return advisor;
        }
    }

    static class Orders {
        @Transactional
        public String unprotected(Supplier<String> work) {
            return work.get();
        }

        @Transactional
        @Idempotent(name = "place", key = "#key", fingerprint = "''")
        public String place(String key, Supplier<String> work) {
            return work.get();
        }

        @Transactional
        @Idempotent(name = "hope", key = "#key", fingerprint = "''", optimistic = true)
        public String hope(String key, Supplier<String> work) {
            return work.get();
        }

        @Transactional(isolation = Isolation.SERIALIZABLE)
        @Idempotent(name = "strict", key = "#key", fingerprint = "''")
        public String strict(String key, Supplier<String> work) {
            return work.get();
        }

        @Transactional(isolation = Isolation.SERIALIZABLE)
        @Idempotent(name = "strict-hope", key = "#key", fingerprint = "''", optimistic = true)
        public String strictHope(String key, Supplier<String> work) {
            return work.get();
        }

        @Transactional
        @Idempotent(name = "audited", key = "#key", fingerprint = "''", optimistic = true)
        public String audited(String key, Supplier<String> work) {
            return work.get();
        }
    }

    @BeforeAll
    void start() {
        database = server.freshDatabase();
        relay = Relay.to(database.host(), database.port());
        context = Contexts.start(
                Contexts.withJdbc("Jackson"),
                List.of(
                        "spring.datasource.url=" + database.via(relay.port()).jdbcUrl(),
                        "spring.datasource.hikari.minimum-idle=1",
                        "semel.outbox.enabled=true",
                        "semel.outbox.relay=false"),
                Audit.class,
                Orders.class);
        jdbc = context.getBean(JdbcTemplate.class);
        jdbc.execute("CREATE TABLE ledger (entry varchar(80) NOT NULL)");
        orders = context.getBean(Orders.class);
    }

    @AfterAll
    void stop() {
        context.close();
        relay.close();
        database.close();
    }

    @BeforeEach
    void chooseKey() {
        key = Runs.newKey();
    }

    @Test
    void addsOneRoundTripToItsTransactionAndNoneIfOptimistic() {
        Supplier<String> work = () -> write(key);
        long unprotected = trips(() -> orders.unprotected(work));

        assertThat(trips(() -> orders.place(Runs.newKey(), work))).isEqualTo(unprotected + 1);
        assertThat(trips(() -> orders.hope(Runs.newKey(), work))).isEqualTo(unprotected);
    }

    @Test
    void aLostReplyToTheCommitIsUnknownAndARetryReplays() {
        assertThatThrownBy(() -> orders.hope(key, () -> {
                    String written = write(key);
                    // PostgreSQL's driver may have prepared the commit, and then sends only the record's values.
                    relay.onNextRequest(server == Server.MYSQL ? "autocommit=1" : key, Relay.Fault.dropReply());
                    return written;
                }))
                .isInstanceOf(CommitUnknownException.class);

        await().atMost(Duration.ofMinutes(1))
                .ignoreException(InProgressException.class)
                .until(() -> orders.hope(key, () -> write(key) + " again"), key::equals);
        assertThat(count(key)).isOne();
    }

    @Test
    void runsOnceAtAStricterIsolationLevel() {
        for (String result : List.of("first", "second")) {
            assertThat(orders.strict(key, () -> write(key) + result)).endsWith("first");
            assertThat(orders.strictHope(key, () -> write(key) + result)).endsWith("first");
        }

        assertThat(count(key)).isEqualTo(2);
    }

    @Test
    void adviceInsideTheTransactionKeepsItsWritesAndHasTheLastWord() {
        assertThatThrownBy(() -> orders.audited(key, () -> {
                    write(key);
                    return "forbidden";
                }))
                .isInstanceOf(SecurityException.class);
        assertThat(count(key)).isZero();

        orders.audited(key, () -> write(key));
        orders.audited(key, () -> write(key));

        assertThat(count(key)).isOne();
        assertThat(count("audit of " + key)).isEqualTo(2);
    }

    @Test
    void anOptimisticDuplicateSendsNoMessage() {
        for (int i = 0; i < 2; i++) {
            orders.hope(key, () -> {
                context.getBean(TransactionalOutbox.class).send(OutboxMessage.of("orders", key, "placed"));
                return write(key);
            });
        }

        assertThat(count(key)).isOne();
        assertThat(jdbc.queryForObject("SELECT count(*) FROM semel_outbox", Integer.class))
                .isOne();
    }

    @Test
    void aNestedCallCommitsAndRollsBackWithAnOptimisticOne() {
        Supplier<String> inner = () -> orders.place(key, () -> write(key));
        assertThatThrownBy(() -> orders.hope(key, () -> {
                    throw new IllegalStateException(inner.get());
                }))
                .hasMessage(key);
        assertThat(count(key)).isZero();

        orders.hope(key, inner);
        assertThat(inner.get()).isEqualTo(key);

        assertThat(count(key)).isOne();
    }

    /** The fewest of several calls, since the pool and the store also use the relay in the background. */
    private long trips(Runnable call) {
        return LongStream.range(0, 8)
                .map(i -> {
                    relay.resetRoundTrips();
                    call.run();
                    return relay.roundTrips();
                })
                .min()
                .orElseThrow();
    }

    private String write(String entry) {
        jdbc.update("INSERT INTO ledger VALUES (?)", entry);
        return entry;
    }

    private Integer count(String entry) {
        return jdbc.queryForObject("SELECT count(*) FROM ledger WHERE entry = ?", Integer.class, entry);
    }
}
