package dev.semel.spring.internal.tx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.semel.InProgressException;
import dev.semel.spring.Contexts;
import dev.semel.spring.Purchase;
import dev.semel.spring.Runs;
import dev.semel.spring.internal.tx.TransactionalRules.Rows;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.session.ExecutorType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mybatis.spring.SqlSessionFactoryBean;
import org.mybatis.spring.SqlSessionTemplate;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;

public class TransactionalTest {

    static class WithJdbc {
        @Bean
        Rows rows(JdbcTemplate jdbc) {
            return (id, item) -> jdbc.update("INSERT INTO purchase VALUES (?, ?)", id, item);
        }
    }

    public static class WithJpa {
        @Bean
        public static LocalContainerEntityManagerFactoryBean entities(DataSource dataSource) {
            LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
            factory.setDataSource(dataSource);
            factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            factory.setManagedTypes(PersistenceManagedTypes.of(Purchase.class.getName()));
            factory.setValidationMode(jakarta.persistence.ValidationMode.NONE);
            return factory;
        }

        @Bean
        PlatformTransactionManager transactionManager(EntityManagerFactory factory) {
            return new JpaTransactionManager(factory);
        }

        @Bean
        public Rows rows(EntityManagerFactory factory) {
            EntityManager entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
            return (id, item) -> entities.persist(new Purchase(id, item));
        }
    }

    interface PurchaseMapper {
        @Insert("INSERT INTO purchase VALUES (#{id}, #{item,jdbcType=VARCHAR})")
        void insert(@Param("id") String id, @Param("item") String item);
    }

    /** In batch mode, where statements wait for a flush as JPA's do. */
    public static class WithMyBatis {
        @Bean
        public Rows rows(DataSource dataSource) throws Exception {
            SqlSessionFactoryBean factory = new SqlSessionFactoryBean();
            factory.setDataSource(dataSource);
            SqlSessionTemplate session = new SqlSessionTemplate(factory.getObject(), ExecutorType.BATCH);
            session.getConfiguration().addMapper(PurchaseMapper.class);
            return session.getMapper(PurchaseMapper.class)::insert;
        }
    }

    abstract static class OnH2 extends TransactionalRules {
        @Override
        String url() {
            return Contexts.newH2();
        }
    }

    abstract static class OnServer extends TransactionalRules {
        @AutoClose
        private Database database;

        abstract Server server();

        @Override
        String url() {
            database = server().freshDatabase();
            return database.jdbcUrl();
        }

        @ParameterizedTest(name = "{0}, optimistic {1}")
        @CsvSource({
            "SQL, false", "SQL, true", "commit(), false", "commit(), true",
            "auto-commit, false", "auto-commit, true", "unwrapped, false", "unwrapped, true",
            "schema, false", "schema, true"
        })
        void neverRunsWorkAgainThatCommittedByItself(String way, boolean optimistic) {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            assertThatThrownBy(() -> place(optimistic, () -> {
                jdbc.update("INSERT INTO purchase VALUES (?, 'tea')", key + " run 1");
                Connection connection = DataSourceUtils.getConnection(context.getBean(DataSource.class));
                switch (way) {
                    case "SQL" -> jdbc.execute("COMMIT");
                    case "schema" -> jdbc.execute("DROP TABLE IF EXISTS absent");
                    case "commit()" -> connection.commit();
                    case "auto-commit" -> connection.setAutoCommit(true);
                    default -> connection.unwrap(Connection.class).commit();
                }
                throw new IOException();
            }));

            Throwable refusal = catchThrowable(() -> place(
                    optimistic, () -> "" + jdbc.update("INSERT INTO purchase VALUES (?, 'tea')", key + " run 2")));

            assertThat(stored())
                    .filteredOn(id -> id.contains(" run "))
                    .containsExactly(key + (refusal == null ? " run 2" : " run 1"));
        }

        @Test
        void letsTheLoserOfARaceWriteOtherRowsAndCommit() {
            CompletableFuture<Throwable> winner = CompletableFuture.supplyAsync(
                    () -> catchThrowable(() ->
                            place(() -> Runs.gate(key).thenApply(open -> "won").join())),
                    task -> new Thread(task).start());
            Runs.awaitFirst(key);

            outer.executeWithoutResult(status -> {
                assertThatThrownBy(() -> place(() -> "lost")).isInstanceOf(InProgressException.class);
                rows.insert(key + " other", "own");
            });
            Runs.gate(key).complete(null);

            assertThat(winner.join()).isNull();
            assertThat(stored()).containsExactly(key, key + " other");
        }
    }

    abstract static class OnPostgres extends OnServer {
        @Override
        Server server() {
            return Server.POSTGRESQL;
        }

        @ParameterizedTest(name = "optimistic {0}")
        @ValueSource(booleans = {false, true})
        void failsWorkThatSwallowedAnError(boolean optimistic) throws Exception {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);

            assertThatThrownBy(() -> place(optimistic, () -> "" + catchThrowable(() -> jdbc.execute("SELECT 1 / 0"))))
                    .hasStackTraceContaining("transaction");

            assertThat(stored()).isEmpty();
            assertThat(place(optimistic, () -> "afresh")).isEqualTo("afresh");
        }

        @ParameterizedTest(name = "optimistic {0}")
        @ValueSource(booleans = {false, true})
        void makesACommitThatIsLeftToSpringSynchronous(boolean optimistic) throws Exception {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            List<String> atCommit = new ArrayList<>();

            place(optimistic, () -> {
                jdbc.execute("SELECT set_config('synchronous_commit', 'off', true)");
                return beforeCommit(() -> atCommit.add(jdbc.queryForObject("SHOW synchronous_commit", String.class)));
            });

            assertThat(atCommit).containsExactly("on");
        }

        @Test
        void leavesCallbacksTheirLockTimeout() throws Exception {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);

            place(
                    true,
                    () -> beforeCommit(() -> assertThat(jdbc.queryForObject("SHOW lock_timeout", String.class))
                            .isEqualTo("0")));
        }

        @Test
        void leavesNoSuccessWhenADeferredConstraintFailsAtTheCommit() throws Exception {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            jdbc.execute("CREATE TABLE line (purchase varchar(80) REFERENCES purchase DEFERRABLE INITIALLY DEFERRED)");

            assertThatThrownBy(() -> place(() -> "lines: " + jdbc.update("INSERT INTO line VALUES ('absent')")))
                    .hasStackTraceContaining("violates foreign key");

            assertThat(stored()).isEmpty();
            assertThat(place(() -> "afresh")).isEqualTo("afresh");
        }
    }

    @Nested
    class JdbcOnSqlite extends TransactionalRules {
        @TempDir
        static Path directory;

        @Override
        String url() {
            return "jdbc:sqlite:" + directory.resolve("shop.db") + "?journal_mode=WAL&busy_timeout=60000";
        }

        @Override
        Class<?> access() {
            return WithJdbc.class;
        }
    }

    @Nested
    class JdbcOnPostgres extends OnPostgres {
        @Override
        Class<?> access() {
            return WithJdbc.class;
        }
    }

    @Nested
    class JdbcOnMysql extends OnServer {
        @Override
        Server server() {
            return Server.MYSQL;
        }

        @Override
        Class<?> access() {
            return WithJdbc.class;
        }
    }

    @Nested
    class JpaOnH2 extends OnH2 {
        @Override
        Class<?> access() {
            return WithJpa.class;
        }

        @Test
        void refusesToCommitACallerWhoseEntitiesHadToBeDetached() {
            assertThatThrownBy(() -> outer.executeWithoutResult(status -> {
                        rows.insert(key + " held", "own");
                        assertThatThrownBy(() -> place(throwing(new IOException())));
                    }))
                    .isInstanceOf(UnexpectedRollbackException.class);

            assertThat(stored()).isEmpty();
        }
    }

    @Nested
    class JpaOnPostgres extends OnPostgres {
        @Override
        Class<?> access() {
            return WithJpa.class;
        }
    }

    @Nested
    class JpaOnMysql extends OnServer {
        @Override
        Server server() {
            return Server.MYSQL;
        }

        @Override
        Class<?> access() {
            return WithJpa.class;
        }
    }

    @Nested
    class MyBatisOnH2 extends OnH2 {
        @Override
        Class<?> access() {
            return WithMyBatis.class;
        }

        @Test
        void keepsTheCallersBatchedWritesAndDropsThoseOfRejectedWork() {
            outer.executeWithoutResult(status -> {
                rows.insert(key + " batched", "own");
                assertThatThrownBy(() -> place(throwing(new OutOfStock("no tea"))));
            });

            assertThat(stored()).containsExactly(key + " batched");
        }
    }

    @Nested
    class MyBatisOnPostgres extends OnPostgres {
        @Override
        Class<?> access() {
            return WithMyBatis.class;
        }
    }
}
