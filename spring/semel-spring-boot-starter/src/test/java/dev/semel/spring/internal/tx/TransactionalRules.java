package dev.semel.spring.internal.tx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.CommitFailedException;
import dev.semel.KeyReusedException;
import dev.semel.spring.Bank;
import dev.semel.spring.Contexts;
import dev.semel.spring.DownstreamKeyInterceptor;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Observations;
import dev.semel.spring.Purchase;
import dev.semel.spring.Runs;
import dev.semel.spring.internal.result.ResultsTest;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DataAccessException;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.RestClient;

/** What {@code @Idempotent} with {@code @Transactional} promises, whatever writes the rows and wherever they go. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class TransactionalRules {
    ConfigurableApplicationContext context;
    Orders orders;
    Rows rows;
    TransactionTemplate outer;
    String key;

    /** One way to write a {@link Purchase}. */
    public interface Rows {
        void insert(String id, String item);
    }

    public static class OutOfStock extends RuntimeException {
        public OutOfStock(String message) {
            super(message);
        }
    }

    static class Closed extends Exception {}

    public record Placed(String key) {}

    static class Orders {
        @Autowired
        Rows rows;

        @Transactional
        @Idempotent(
                name = "place",
                key = "#key",
                keyOptional = true,
                fingerprint = "''",
                rejections = {OutOfStock.class, Closed.class})
        public String place(String key, String id, Callable<String> rest) throws Exception {
            Runs.count(id);
            rows.insert(id, "tea");
            return rest.call();
        }

        @Transactional(noRollbackFor = IllegalStateException.class)
        @Idempotent(name = "hope", key = "#key", fingerprint = "#item", optimistic = true)
        public String hope(String key, String item, Callable<String> rest) throws Exception {
            String result = rest.call();
            rows.insert(key, item);
            return result;
        }

        @Transactional
        @Idempotent(name = "unwritable", key = "#key")
        public ResultsTest.Unwritable unwritable(String key) {
            rows.insert(key, "tea");
            return new ResultsTest.Unwritable();
        }

        @Transactional
        @Idempotent(name = "waited", key = "#key", waitFor = "2m")
        public int waited(String key) {
            rows.insert(key, "tea");
            return Runs.count(key);
        }

        @Transactional
        public String reserve(String id) {
            rows.insert(id, "reservation");
            throw new OutOfStock("no tea");
        }

        @TransactionalEventListener
        public void announce(Placed placed) {
            Runs.count("announced " + placed.key());
        }
    }

    abstract String url();

    /** The configuration that gives {@link Rows}, and a transaction manager unless Boot's for JDBC will do. */
    abstract Class<?> access();

    @BeforeAll
    void start() {
        context = Contexts.start(
                Contexts.withJdbc("Jackson"),
                List.of("spring.datasource.url=" + url(), "spring.datasource.hikari.minimum-idle=1"),
                Orders.class,
                Observed.class,
                access());
        context.getBean(JdbcTemplate.class)
                .execute("CREATE TABLE purchase (id varchar(80) PRIMARY KEY, item varchar(80) NOT NULL)");
        orders = context.getBean(Orders.class);
        rows = context.getBean(Rows.class);
        outer = context.getBean(TransactionTemplate.class);
    }

    @AfterAll
    void stop() {
        if (context != null) {
            context.close();
        }
    }

    @BeforeEach
    void chooseKey() {
        key = Runs.newKey();
    }

    @Test
    void commitsTheRecordWithTheWrites() throws Exception {
        assertThat(List.of(place(() -> "first"), place(() -> "second"))).containsOnly("first");
        assertThat(stored()).containsExactly(key);
    }

    @Test
    void replaysAnOptimisticDuplicateThatFailsOnTheFirstCallsRow() throws Exception {
        orders.hope(key, "tea", () -> "first");

        assertThat(orders.hope(key, "tea", () -> {
                    context.publishEvent(new Placed(key));
                    return "second";
                }))
                .isEqualTo("first");
        assertThat(orders.hope(key, "tea", () -> orders.reserve(key + " inner")))
                .isEqualTo("first");
        assertThatThrownBy(() -> orders.hope(key, "rice", () -> "third")).isInstanceOf(KeyReusedException.class);

        assertThat(stored()).containsExactly(key);
        assertThat(Runs.of("announced " + key)).isZero();
    }

    @Test
    void keepsNothingOfOptimisticWorkThatThrowsWhatNeedsNoRollback() throws Exception {
        assertThatThrownBy(() -> orders.hope(key, "tea", () -> {
                    rows.insert(key + " early", "tea");
                    throw new IllegalStateException("stop");
                }))
                .hasMessage("stop");

        assertThat(orders.hope(key, "tea", () -> "afresh")).isEqualTo("afresh");
        assertThat(stored()).containsExactly(key);
    }

    @ParameterizedTest(name = "optimistic {0}")
    @ValueSource(booleans = {false, true})
    void commitsOnlyAfterItsCallbacksAndWithTheirWrites(boolean optimistic) throws Exception {
        assertThatThrownBy(() -> place(optimistic, () -> beforeCommit(() -> orders.reserve(key + " inner"))))
                .isInstanceOf(OutOfStock.class);
        assertThat(stored()).isEmpty();

        place(
                optimistic,
                () -> beforeCommit(() -> context.getBean(JdbcTemplate.class)
                        .update("INSERT INTO purchase VALUES (?, 'late')", key + " late")));

        assertThat(place(optimistic, () -> "again")).isEqualTo("registered");
        assertThat(stored()).containsExactly(key, key + " late");
    }

    @ParameterizedTest(name = "optimistic {0}")
    @ValueSource(booleans = {false, true})
    void keepsNothingOfWorkThatAsksForARollback(boolean optimistic) throws Exception {
        place(optimistic, () -> {
            TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
            return "withdrawn";
        });
        assertThatThrownBy(() -> place(
                        optimistic,
                        () -> outer.execute(inner -> {
                            inner.setRollbackOnly();
                            return "doomed";
                        })))
                .isInstanceOf(UnexpectedRollbackException.class);

        assertThat(stored()).isEmpty();
        assertThat(place(optimistic, () -> "afresh")).isEqualTo("afresh");
    }

    @Test
    void runsOnceForManyThreads() {
        List<CompletableFuture<Integer>> calls = IntStream.range(0, 6)
                .mapToObj(
                        i -> CompletableFuture.supplyAsync(() -> orders.waited(key), task -> new Thread(task).start()))
                .toList();

        assertThat(calls).map(CompletableFuture::join).containsOnly(1);
        assertThat(stored()).containsExactly(key);
    }

    @Test
    void keepsNothingOfWorkThatThrowsEvenWhereSpringWouldCommit() throws Exception {
        for (Exception thrown : List.of(new IllegalStateException(), new IOException())) {
            assertThatThrownBy(() -> place(throwing(thrown))).isSameAs(thrown);
            assertThat(stored()).isEmpty();
        }

        assertThat(place(() -> "afresh")).isEqualTo("afresh");
    }

    @Test
    void storesARejectionWithoutItsWrites() {
        assertThatThrownBy(() -> place(throwing(new OutOfStock("no tea")))).isInstanceOf(OutOfStock.class);

        assertThatThrownBy(() -> place(() -> "afresh"))
                .isInstanceOf(OutOfStock.class)
                .hasMessage("no tea");
        assertThat(stored()).isEmpty();
    }

    @Test
    void storesACheckedRejectionWithoutItsWrites() {
        assertThatThrownBy(() -> place(throwing(new Closed()))).isInstanceOf(Closed.class);

        assertThatThrownBy(() -> place(() -> "afresh")).isInstanceOf(Closed.class);
        assertThat(stored()).isEmpty();
    }

    @Test
    void storesARejectionThatAnotherTransactionalMethodThrew() {
        assertThatThrownBy(() -> place(() -> orders.reserve(key + " inner"))).isInstanceOf(OutOfStock.class);

        assertThatThrownBy(() -> place(() -> "afresh")).isInstanceOf(OutOfStock.class);
        assertThat(stored()).isEmpty();
    }

    @Test
    void doesNotCommitTheHalfOfAnInnerMethodWhoseRejectionWasSwallowed() {
        assertThatThrownBy(() -> place(() ->
                        catchThrowable(() -> orders.reserve(key + " inner")).getMessage()))
                .isInstanceOf(UnexpectedRollbackException.class);

        assertThat(stored()).isEmpty();
    }

    @Test
    void deliversARejectionUnstoredWhenItsTransactionIsDoomed() throws Exception {
        assertThatThrownBy(() -> place(() -> outer.execute(inner -> {
                    throw new OutOfStock("no tea");
                })))
                .isInstanceOf(OutOfStock.class);

        assertThat(place(() -> "afresh")).isEqualTo("afresh");
    }

    @Test
    void rollsARejectionBackWhenTheCallHasNoKey() {
        assertThatThrownBy(() -> orders.place(null, key, throwing(new OutOfStock("no"))))
                .isInstanceOf(OutOfStock.class);

        assertThat(stored()).isEmpty();
    }

    @Test
    void announcesCommittedWorkButNotRejectedWork() throws Exception {
        assertThatThrownBy(() -> place(() -> {
            context.publishEvent(new Placed(key));
            throw new OutOfStock("no tea");
        }));
        assertThat(Runs.of("announced " + key)).isZero();

        orders.place(key + 1, key, () -> {
            context.publishEvent(new Placed(key));
            return "placed";
        });
        assertThat(Runs.of("announced " + key)).isOne();
    }

    @Test
    void leavesNoSuccessAfterAnOuterRollback() throws Exception {
        Queue<String> observed = context.getBean(Observed.class).notes;
        observed.clear();
        outer.executeWithoutResult(status -> {
            assertThat(catchThrowable(() -> place(() -> "first"))).isNull();
            assertThat(catchThrowable(() -> place(() -> "second"))).isNull();
            status.setRollbackOnly();
        });

        assertThat(stored()).isEmpty();
        assertThat(place(() -> "afresh")).isEqualTo("afresh");
        assertThat(observed)
                .map(note -> note.replace("semel.method transactional place ", ""))
                .containsExactly("replayed", "rolled-back", "completed");
    }

    @Test
    void letsACallerCatchAFailureOrARejectionAndCommitItsOwnWrites() throws Exception {
        outer.executeWithoutResult(status -> {
            context.getBean(JdbcTemplate.class).update("INSERT INTO purchase VALUES (?, 'own')", key + " before");
            assertThatThrownBy(() -> place(throwing(new IOException()))).isInstanceOf(IOException.class);
            assertThatThrownBy(() -> place(throwing(new OutOfStock("no tea")))).isInstanceOf(OutOfStock.class);
            assertThatThrownBy(() -> place(() -> "again")).isInstanceOf(OutOfStock.class);
            rows.insert(key + " later", "own");
        });

        assertThat(stored()).containsExactly(key + " before", key + " later");
        assertThatThrownBy(() -> place(() -> "afresh")).isInstanceOf(OutOfStock.class);
    }

    @Test
    void failsTheWorkOnADelayedWriteThatCannotBeMade() throws Exception {
        assertThatThrownBy(() -> place(() -> {
                    rows.insert(key + " bad", null);
                    return "placed";
                }))
                .isInstanceOf(DataAccessException.class);

        assertThat(stored()).isEmpty();
        assertThat(place(() -> "afresh")).isEqualTo("afresh");
    }

    @Test
    void rollsEverythingBackForAResultThatCannotBeEncoded() {
        assertThatThrownBy(() -> orders.unwritable(key)).isInstanceOf(CommitFailedException.class);

        assertThat(stored()).isEmpty();
    }

    @Test
    void sendsNothingDownstream() throws IOException {
        try (Bank bank = new Bank()) {
            RestClient client = RestClient.builder()
                    .requestFactory(new SimpleClientHttpRequestFactory())
                    .requestInterceptor(new DownstreamKeyInterceptor())
                    .build();

            assertThatThrownBy(() ->
                            place(() -> client.post().uri(bank.uri()).retrieve().body(String.class)))
                    .hasMessageContaining("was not sent");
            assertThat(bank.keys()).isEmpty();
        }
    }

    String place(Callable<String> rest) throws Exception {
        return orders.place(key, key, rest);
    }

    String place(boolean optimistic, Callable<String> rest) throws Exception {
        return optimistic ? orders.hope(key, "tea", rest) : place(rest);
    }

    static String beforeCommit(Runnable action) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
                action.run();
            }
        });
        return "registered";
    }

    List<String> stored() {
        return context.getBean(JdbcTemplate.class)
                .queryForList("SELECT id FROM purchase WHERE id LIKE ? ORDER BY id", String.class, key + "%");
    }

    static Callable<String> throwing(Exception thrown) {
        return () -> {
            throw thrown;
        };
    }

    static class Observed {
        final Queue<String> notes = new ConcurrentLinkedQueue<>();

        @Bean
        ObservationRegistry observations() {
            return Observations.into(notes);
        }
    }
}
