package dev.semel.spring.internal.tx;

import dev.semel.Codec;
import dev.semel.Step;
import dev.semel.spring.Contexts;
import dev.semel.spring.CurrentCall;
import dev.semel.spring.Idempotent;
import dev.semel.spring.Runs;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.Table;
import jakarta.persistence.ValidationMode;
import jakarta.persistence.Version;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.support.JpaRepositoryFactoryBean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;

/** An application whose steps write through JPA. Its main method is a node for a test to freeze and kill. */
@Import({JpaShop.Checkout.class, JpaShop.Packing.class, JpaShop.Shipping.class})
class JpaShop {

    static ConfigurableApplicationContext start(String url, String... properties) {
        return Contexts.start(
                new String[] {"DataSource", "Transaction", "JdbcTemplate"},
                Stream.concat(Stream.of("spring.datasource.url=" + url), Stream.of(properties))
                        .toList(),
                JpaShop.class);
    }

    /** For each key that it reads, it flushes a parcel in a step. It then waits in that step for another line. */
    public static void main(String[] arguments) throws IOException {
        Checkout checkout = start(arguments[0], "ddl=none").getBean(Checkout.class);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String key = line;
            try {
                checkout.briefly(key, () -> {
                    checkout.parcels().saveAndFlush(new Parcel(key + " by the child", key));
                    System.out.println("flushed " + key);
                    System.out.println("told to " + input.lines().findFirst().orElseThrow());
                });
            } catch (RuntimeException e) {
                System.out.println("ended with " + e.getClass().getSimpleName());
            }
        }
    }

    @Entity(name = "Parcel")
    @Table(name = "parcel")
    public static class Parcel {
        @Id
        String id;

        @Column(nullable = false, length = 80)
        String label;

        @Version
        Long version;

        @ElementCollection
        List<String> stamps = new ArrayList<>();

        protected Parcel() {}

        Parcel(String id, String label) {
            this.id = id;
            this.label = label;
        }
    }

    interface Parcels extends JpaRepository<Parcel, String> {}

    record Packed(String id) {}

    static final class Declined extends RuntimeException {
        public Declined(String message) {
            super(message);
        }
    }

    @Bean
    LocalContainerEntityManagerFactoryBean entityManagerFactory(DataSource dataSource, Environment environment) {
        LocalContainerEntityManagerFactoryBean factory = new LocalContainerEntityManagerFactoryBean();
        factory.setDataSource(dataSource);
        factory.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        factory.setManagedTypes(PersistenceManagedTypes.of(Parcel.class.getName()));
        factory.setValidationMode(ValidationMode.NONE);
        factory.setJpaPropertyMap(Map.of("hibernate.hbm2ddl.auto", environment.getProperty("ddl", "create-only")));
        factory.setEntityManagerInitializer(entities -> entities.setProperty("set.by.factory", true));
        return factory;
    }

    @Bean
    JpaTransactionManager transactionManager(EntityManagerFactory factory) {
        JpaTransactionManager manager = new JpaTransactionManager(factory);
        manager.setEntityManagerInitializer(entities -> entities.setProperty("set.by.manager", true));
        return manager;
    }

    @Bean
    JpaRepositoryFactoryBean<Parcels, Parcel, String> parcels() {
        return new JpaRepositoryFactoryBean<>(Parcels.class);
    }

    @Bean
    Step.Database<Void> first() {
        return Step.database("first", Codec.none());
    }

    @Bean
    Step.Database<Void> second() {
        return Step.database("second", Codec.none());
    }

    static class Packing {
        @PersistenceContext
        EntityManager entities;

        @Autowired
        ApplicationEventPublisher events;

        @Autowired
        JdbcTemplate jdbc;

        @Transactional
        public void pack(String id, String label) {
            entities.persist(new Parcel(id, label));
            events.publishEvent(new Packed(id));
        }

        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public void packApart(String id, String label) {
            entities.persist(new Parcel(id, label));
        }

        @Transactional
        public void fail() {
            throw new IllegalStateException();
        }

        @TransactionalEventListener(phase = TransactionPhase.BEFORE_COMMIT)
        public void stamp(Packed packed) {
            entities.find(Parcel.class, packed.id()).stamps.add("checked");
        }

        @TransactionalEventListener
        public void committed(Packed packed) {
            Runs.count(packed.id() + " committed, and others see "
                    + CompletableFuture.supplyAsync(() -> jdbc.queryForObject(
                                    "SELECT count(*) FROM parcel WHERE id = ?", int.class, packed.id()))
                            .join());
        }

        @TransactionalEventListener(phase = TransactionPhase.AFTER_ROLLBACK)
        public void rolledBack(Packed packed) {
            Runs.count(packed.id() + " rolled back");
        }
    }

    static class Shipping {
        @Autowired
        Step.Database<Void> first;

        @Autowired
        Step.Database<Void> second;

        @Autowired
        Packing packing;

        /** Its first attempt fails at the flush, and its second ends in a rejection. */
        @Idempotent(
                name = "ship",
                key = "#key",
                durable = true,
                steps = {"first", "second"},
                rejections = Declined.class)
        public void ship(String key) {
            Checkout.step(first, () -> packing.pack(key, Runs.count(key + " tried") == 1 ? "x".repeat(81) : key));
            CurrentCall.onUndo(second, connection -> {
                packing.pack(key + " returned", key);
                return null;
            });
            throw new Declined("no");
        }
    }

    static class Checkout {
        @Autowired
        Step.Database<Void> first;

        @Autowired
        Step.Database<Void> second;

        @Autowired
        Parcels parcels;

        public Parcels parcels() {
            return parcels;
        }

        @Idempotent(
                name = "checkout",
                key = "#key",
                fingerprint = "''",
                steps = {"first", "second"},
                rejections = Declined.class)
        public void run(String key, Runnable inFirst, Runnable between, Runnable inSecond) {
            step(first, inFirst);
            between.run();
            step(second, inSecond);
        }

        @Idempotent(name = "briefly", key = "#key", fingerprint = "''", steps = "first", lease = "2s")
        public void briefly(String key, Runnable work) {
            step(first, work);
        }

        private static void step(Step.Database<Void> step, Runnable work) {
            CurrentCall.run(step, connection -> {
                work.run();
                return null;
            });
        }
    }
}
